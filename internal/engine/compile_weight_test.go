package engine

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/function-versioned/function-versioned/internal/engine/transform"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The first only moves what pools hold.
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The cache is bounded only if no program takes more memory than it is said to.
func TestWeightIsAnUpperBound(t *testing.T) {
	repeat := func(n int, format string) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format+",", i)
		}
		return "[" + b.String() + "]"
	}
	rules := Rules{Transforms: transform.Rules{Format: func(string, int) (transform.Printer, error) { return nil, nil }}}
	rules.Features.Enable(Expressions, Filters, FixedValues)
	f := New(rules, 0)
	for name, fields := range map[string]string{
		"Text":    "patches: [{type: FromValue, toFieldPath: a, value: " + strings.Repeat("a", 1<<19) + "}]",
		"Objects": "patches: [{type: FromValue, toFieldPath: a, value: " + repeat(2000, "{a: {b: %d}}") + "}]",
		"Base":    "base: {kind: Thing, list: " + repeat(2000, "{a: {b: %d}}") + "}",
		"Patches": "patches: " + repeat(1000, "{fromFieldPath: a%d}"),
		"Paths":   "patches: " + repeat(200, "{fromFieldPath: '"+strings.Repeat("a.", 90)+"a%d[*]'}"),
		"Variables": "patches: [{type: CombineFromComposite, toFieldPath: a, combine: {strategy: string, string: {fmt: a}, variables: " +
			repeat(2000, "{fromFieldPath: a%d}") + "}}]",
		"Details": "connectionDetails: " + repeat(1000, "{name: a, fromFieldPath: a%d}"),
		"Filters": "patches: " + repeat(500, "{fromFieldPath: a, include: {names: [a], selector: {matchLabels: {a: a%d}}}}"),
		"Regexps": "patches: [{fromFieldPath: a, transforms: [{type: match, match: {patterns: " +
			repeat(200, `{type: regexp, regexp: '^\pL%d[a-z]{20}$'}`) + "}}]}]",
		"Expressions": "patches: " + repeat(50, "{fromFieldPath: a, condition: 'xr.a == %d'}"),
		"LongCEL":     "patches: " + repeat(5, "{fromFieldPath: a, condition: '%d in ["+strings.Repeat("xr.a,", 500)+"]'}"),
	} {
		input := versiontest.Parse(t, "input: {resources: [{name: db, "+fields+"}]}").Request().GetInput()
		compile := func() (*program, int) {
			c, raw := f.newCompiler(), input.AsMap()
			return c.compile(raw), c.programWeight(raw)
		}
		compile() // What all programs share is made once.
		before := liveHeap()
		p, weight := compile()
		if kept := liveHeap() - before; p.invalid != nil || kept > weight {
			t.Errorf("%s: the program keeps %d bytes, and is said to keep %d (%v)", name, kept, weight, p.invalid)
		}
		runtime.KeepAlive(input)
	}
}
