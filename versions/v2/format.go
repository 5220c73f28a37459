package v2

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

func plainText(v any) string {
	if text, ok := value.Text(v); ok {
		return text
	}
	return fmt.Sprint(operand{value: v, misfit: new(error)})
}

// checkedFormat returns an error where fmt would write an error marker, such as
// %!s(MISSING), into the text. Parsing the format is left to fmt.
func checkedFormat(format string, values int) (transform.Printer, error) {
	// Try the format with operands that print nothing, and without its literal percent
	// signs. Whatever fmt then adds is an error marker, or the operand's type from %T.
	dry := fmt.Sprintf(strings.ReplaceAll(format, "%%", " "), slices.Repeat([]any{operand{}}, values)...)
	if strings.Contains(dry, "%!") || strings.Contains(dry, fmt.Sprintf("%T", operand{})) {
		return nil, fmt.Errorf("the format %.200q does not fit %d value(s): "+
			"each needs a verb, each verb a value, and a literal %% is %%%%", format, values)
	}
	return func(values ...any) (string, error) {
		var misfit error
		operands := make([]any, len(values))
		for i, v := range values {
			operands[i] = operand{value: v, misfit: &misfit}
		}
		text := fmt.Sprintf(format, operands...)
		return text, misfit
	}, nil
}

// An operand prints a JSON value, or records an error if the verb does not suit the value.
type operand struct {
	value  any
	misfit *error // Nil in a dry run.
	nested bool
}

func (o operand) Format(s fmt.State, verb rune) {
	if o.misfit == nil {
		return
	}
	if text, ok := o.value.(string); ok && verb == 's' && !isPadded(s) {
		_, _ = io.WriteString(s, text) // By far the commonest case.
		return
	}
	spec, printed, fits := o.prepare(s, verb)
	if !fits {
		*o.misfit = fmt.Errorf("the verb %%%c cannot print %s", verb, describe(o.value))
		return
	}
	_, _ = fmt.Fprintf(s, spec, printed)
}

func isPadded(s fmt.State) bool {
	_, hasWidth := s.Width()
	_, hasPrecision := s.Precision()
	return hasWidth || hasPrecision
}

func describe(v any) string {
	if f, ok := v.(float64); ok && f != math.Trunc(f) {
		return "a fraction"
	}
	return value.TypeName(v)
}

const textVerbs = "svqxX"

// prepare returns the directive and the Go value that print o as asked.
func (o operand) prepare(s fmt.State, verb rune) (spec string, printed any, fits bool) {
	spec = fmt.FormatString(s, verb)
	switch v := o.value.(type) {
	case string:
		return spec, v, strings.ContainsRune(textVerbs, verb)
	case bool:
		if verb == 's' {
			return spec, plainText(v), true
		}
		return spec, v, verb == 't' || verb == 'v'
	case int64, float64:
		return prepareNumber(s, verb, v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = operand{value: item, misfit: o.misfit, nested: true}
		}
		return spec, items, true
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			fields[key] = operand{value: item, misfit: o.misfit, nested: true}
		}
		return spec, fields, len(v) == 0 || strings.ContainsRune(textVerbs, verb)
	}
	if o.nested {
		return "%v", nil, true
	}
	return spec, nil, verb == 'v'
}

func prepareNumber(s fmt.State, verb rune, v any) (spec string, printed any, fits bool) {
	spec = fmt.FormatString(s, verb)
	text := plainText(v)
	integer, isInteger := v.(int64)
	float, isFloat := v.(float64)
	if isFloat {
		integer, isInteger = value.Whole(float)
	} else {
		float = float64(integer)
	}
	_, hasPrecision := s.Precision()
	switch {
	case verb == 's':
		return spec, text, true
	case verb == 'v' && (hasPrecision || !strings.ContainsAny(fmt.Sprint(v), "e")):
		return spec, v, true
	case verb == 'v':
		// The float that has the same digits, and takes the same flags.
		_, decimals, _ := strings.Cut(text, ".")
		whole, _ := new(big.Int).SetString(text, 10)
		flags := strings.NewReplacer("+", "", "#", "").Replace(strings.TrimSuffix(spec, "v"))
		if whole != nil {
			return flags + "d", whole, true
		}
		return fmt.Sprintf("%s.%df", flags, len(decimals)), float, true
	case strings.ContainsRune("eEfFgG", verb):
		return spec, float, true
	case isInteger:
		return spec, integer, strings.ContainsRune("dboOxXcU", verb) || verb == 'q' && !isFloat
	}
	if whole, ok := new(big.Int).SetString(text, 10); ok {
		return spec, whole, strings.ContainsRune("dboOxX", verb)
	}
	return spec, float, strings.ContainsRune("bxX", verb)
}
