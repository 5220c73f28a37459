package transform

import (
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// A Format is a compiled Go format. It fails early if its result would be far over the size limit.
type Format struct {
	print   Printer
	mistake error
	rules   *Rules
	repeats int // How often one value may be printed.
	padding int // What the verbs' widths and precisions add up to.
	// literals are the texts around the verbs, if each value has one verb, which is a bare %s. Otherwise it is nil.
	literals []string
}

// Format compiles a format for a number of values.
func (c *Compiler) Format(format string, values int, at fieldpath.Path) *Format {
	f := &Format{rules: c.Rules, repeats: 1}
	if f.print, f.mistake = c.Rules.Format(format, values); f.mistake != nil {
		f.mistake = c.Collector.FailWhenReachedf(at, "%v", f.mistake)
	}
	for _, rest := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		if strings.HasPrefix(strings.TrimLeft(rest, "+-# .*0123456789"), "[") || f.repeats > 1 {
			f.repeats++
		}
		f.padding += padding(rest)
	}
	if strings.Count(format, "%") == values && strings.Count(format, "%s") == values {
		f.literals = strings.Split(format, "%s")
	}
	return f
}

// padding returns the most bytes that the width and precision at the start of spec can add to one scalar.
func padding(spec string) int {
	const (
		widestStated = 10_000_009 // Past these, fmt writes an error instead.
		widestStar   = 1_000_000
	)
	total, number := 0, 0
	for _, r := range spec + "!" {
		if r >= '0' && r <= '9' {
			number = min(10*number+int(r-'0'), widestStated+1)
			continue
		}
		if number <= widestStated {
			total += number
		}
		number = 0
		if r == '*' {
			total += widestStar
		} else if !strings.ContainsRune("+-# .[]", r) {
			break
		}
	}
	return total
}

// Apply formats the values. Room is the number of bytes left in the budget.
func (f *Format) Apply(room int, values ...any) (string, error) {
	if f.mistake != nil {
		return "", f.mistake
	}
	// A width pads each scalar in a list. The estimate is rough, so it stops only
	// what is far too large: the result is then measured like any other.
	size, scalars := 0, 0
	for _, v := range values {
		size, scalars = size+value.Size(v), max(scalars, countScalars(v))
	}
	if float64(f.repeats)*float64(size)+float64(f.padding)*float64(scalars) > float64(room+limit.Bytes) {
		return "", limit.ErrBytes
	}
	if text, ok := f.concatenate(values, size); ok {
		return text, nil
	}
	for _, v := range values {
		if err := f.rules.checkPrintable(v); err != nil {
			return "", err
		}
	}
	return f.print(slices.Clone(values)...) // The copy lets the caller's values stay on its stack.
}

// concatenate is a short cut for the commonest use of a format, which is to join strings.
func (f *Format) concatenate(values []any, size int) (string, bool) {
	if len(f.literals) != len(values)+1 {
		return "", false
	}
	for _, literal := range f.literals {
		size += len(literal)
	}
	var text strings.Builder
	text.Grow(size - value.NodeSize*len(values))
	for i, v := range values {
		s, isText := v.(string)
		if !isText {
			return "", false
		}
		text.WriteString(f.literals[i])
		text.WriteString(s)
	}
	text.WriteString(f.literals[len(values)])
	return text.String(), true
}

func countScalars(v any) int {
	n := 0
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			n += countScalars(item)
		}
	case map[string]any:
		for _, item := range v {
			n += 1 + countScalars(item)
		}
	default:
		n = 1
	}
	return n
}
