package transform

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

const (
	toString = "string"
	toInt    = "int64"
	toFloat  = "float64"
	toBool   = "bool"
	toObject = "object"
	toArray  = "array"

	plain = "none"
)

type conversion struct {
	to, format string
	rules      *Rules
}

func (c *Compiler) convert(in *v1beta1.ConvertTransform, at fieldpath.Path) step {
	conv := conversion{to: in.ToType, format: plain, rules: c.Rules}
	if types := []string{toString, "int", toInt, toBool, toFloat, toObject, toArray}; !slices.Contains(types, in.ToType) {
		return c.unknown(at.Field("toType"), "toType", in.ToType, types...)
	}
	if in.ToType == "int" {
		conv.to = toInt
	}
	if in.Format != nil {
		conv.format = *in.Format
	}
	if formats := []string{plain, "quantity", "json"}; !slices.Contains(formats, conv.format) {
		return c.unknown(at.Field("format"), "format", conv.format, formats...)
	}
	return conv.apply
}

var errNoConversion = errors.New("there is no such conversion")

func (c conversion) apply(v any, _ *limit.Budget) (any, error) {
	result, err := c.convert(v)
	if err == nil {
		return result, nil
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		err = number.Err // The outer error quotes the value, which may be a secret.
	}
	return nil, fmt.Errorf("cannot convert %s to %s with format %s: %w", value.TypeName(v), c.to, c.format, err)
}

func (c conversion) convert(v any) (any, error) {
	switch v := v.(type) {
	case string:
		return c.fromString(v)
	case bool:
		return c.fromScalar(v, toBool, zeroOrOne(v))
	case int64:
		return c.fromScalar(v, toInt, float64(v))
	case float64:
		return c.fromScalar(v, toFloat, v)
	}
	return nil, errNoConversion
}

func zeroOrOne(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (c conversion) fromScalar(v any, from string, number float64) (any, error) {
	switch {
	case c.to == from:
		return v, nil
	case c.format != plain:
	case c.to == toString:
		text, _ := value.Text(v)
		return text, nil
	case c.to == toBool && c.rules.ConvertsOnlyZeroAndOne && number != 0 && number != 1:
		return nil, errors.New("only 0 and 1 convert: compare the number in an expression, or use a match transform")
	case c.to == toBool:
		return number == 1, nil
	case c.to == toFloat:
		return number, nil
	case c.to == toInt:
		return c.rules.Truncate(number)
	}
	return nil, errNoConversion
}

func (c conversion) fromString(s string) (any, error) {
	switch to, format := c.to, c.format; {
	case to == toString:
		return s, nil
	case to == toInt && format == plain:
		return strconv.ParseInt(s, 10, 64)
	case to == toBool && format == plain:
		return strconv.ParseBool(s)
	case to == toFloat && format == plain:
		return strconv.ParseFloat(s, 64)
	case to == toFloat && format == "quantity":
		return c.quantity(s)
	case to == toObject && format == "json":
		return parseJSON[map[string]any](s)
	case to == toArray && format == "json":
		return parseJSON[[]any](s)
	}
	return nil, errNoConversion
}

func (c conversion) quantity(s string) (float64, error) {
	// Parsing computes every digit, so 1e-999999999 would take minutes.
	const longest, longestExponent = 1000, len("e-9999")
	if e := strings.LastIndexAny(s, "eE"); len(s) > longest || e >= 0 && len(s)-e > longestExponent {
		return 0, errors.New("it is not a quantity within range")
	}
	q, err := resource.ParseQuantity(s)
	if err != nil {
		return 0, errors.New("it is not a quantity, such as 500m or 1Gi")
	}
	return c.rules.Quantity(q), nil
}

func parseJSON[T map[string]any | []any](s string) (T, error) {
	var parsed T
	if json.Unmarshal([]byte(s), &parsed) != nil {
		return nil, errors.New("it is not JSON of that type") // The parser's error quotes the text.
	}
	return parsed, nil
}
