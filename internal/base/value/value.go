// Package value works on JSON values: nil, bool, float64, int64, string, []any
// and map[string]any.
//
// A number read from a request is a float64. Once it has been written it is an
// int64 if it is whole, and formats and conversions can tell the two apart.
package value

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// NodeSize is the number of bytes that Size counts for each value, in addition to its text.
const NodeSize = 8

// Size returns about how many bytes v takes to encode.
func Size(v any) int {
	size := NodeSize
	switch v := v.(type) {
	case string:
		size += len(v)
	case []any:
		for _, item := range v {
			size += Size(item)
		}
	case map[string]any:
		for key, item := range v {
			size += len(key) + Size(item)
		}
	}
	return size
}

// CopyBytes returns about how much memory a copy of v takes. Copies share their strings.
func CopyBytes(v any) int {
	const listBytes, itemBytes, smallMapBytes, entryBytes = 24, 16, 336, 72
	total := 0
	switch v := v.(type) {
	case []any:
		total = listBytes + itemBytes*len(v)
		for _, item := range v {
			total += CopyBytes(item)
		}
	case map[string]any:
		total = min(max(smallMapBytes, entryBytes*len(v)), smallMapBytes*len(v)+entryBytes)
		for _, item := range v {
			total += CopyBytes(item)
		}
	}
	return total
}

// Clone returns a copy of v that shares no object or list with it.
func Clone(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = Clone(item)
		}
		return list
	case map[string]any:
		return CloneObject(v)
	}
	return v
}

// CloneObject is Clone for an object.
func CloneObject(v map[string]any) map[string]any {
	object := make(map[string]any, len(v))
	for key, item := range v {
		object[key] = Clone(item)
	}
	return object
}

var errNotFinite = errors.New("the number is not finite")

// Normalize returns a copy of v as it would be after a trip through JSON text:
// whole numbers are int64, and bytes that are not UTF-8 are replaced.
func Normalize(v any) (any, error) {
	var err error
	switch t := v.(type) {
	case float64:
		if math.IsInf(t, 0) || math.IsNaN(t) {
			return nil, errNotFinite
		}
		if i, ok := Whole(t); ok {
			return i, nil
		}
	case string:
		if !utf8.ValidString(t) {
			return string([]rune(t)), nil
		}
	case []any:
		if t == nil {
			return nil, nil
		}
		list := make([]any, len(t))
		for i := 0; i < len(t) && err == nil; i++ {
			list[i], err = Normalize(t[i])
		}
		return list, err
	case map[string]any:
		if t == nil {
			return nil, nil
		}
		return NormalizeObject(t)
	}
	return v, nil
}

// NormalizeObject is Normalize for an object.
func NormalizeObject(v map[string]any) (map[string]any, error) {
	object := make(map[string]any, len(v))
	for key, item := range v {
		var err error
		if object[key], err = Normalize(item); err != nil {
			return nil, err
		}
	}
	return object, nil
}

// NormalizeInPlace is like NormalizeObject, but changes v and the objects nested in it.
func NormalizeInPlace(v map[string]any) error {
	for key, item := range v {
		var err error
		switch t := item.(type) {
		case map[string]any:
			err = NormalizeInPlace(t)
		case string:
			if !utf8.ValidString(t) {
				v[key], err = Normalize(t)
			}
		default:
			v[key], err = Normalize(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Whole returns f as an int64, if its shortest decimal form is an integer that fits.
func Whole(f float64) (int64, bool) {
	switch {
	case f != math.Trunc(f):
		return 0, false
	case math.Abs(f) <= 1<<53:
		return int64(f), true
	}
	i, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64)
	return i, err == nil
}

// Text returns a string as it is, and a number or boolean with no exponent.
func Text(v any) (text string, isScalar bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case bool:
		return strconv.FormatBool(v), true
	case int64:
		return strconv.FormatInt(v, 10), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	}
	return "", false
}

// TypeName names v's JSON type, for a message.
func TypeName(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	}
	return "a number"
}

// Fingerprint returns text that is the same only for identical values. An int64
// is never identical to a float64.
func Fingerprint(v any) string { return string(appendFingerprint(make([]byte, 0, 64), v)) }

func appendFingerprint(b []byte, v any) []byte {
	switch v := v.(type) {
	case []any:
		b = append(b, '[')
		for _, item := range v {
			b = appendFingerprint(b, item)
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		for _, key := range slices.Sorted(maps.Keys(v)) {
			b = appendFingerprint(appendCounted(b, key), v[key])
		}
		return append(b, '}')
	case string:
		return appendCounted(b, v)
	case float64:
		b = append(b, '~')
	}
	text, _ := Text(v)
	return append(append(b, text...), ',')
}

func appendCounted(b []byte, text string) []byte {
	return append(binary.AppendUvarint(append(b, '"'), uint64(len(text))), text...)
}
