package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

const thing = "name: db, base: {apiVersion: v1, kind: Thing}"

func patched(patches string) string {
	return "input: {resources: [{" + thing + ", patches: [" + patches + "]}]}"
}

func computed(expression string) string {
	return patched(fmt.Sprintf("{type: FromExpression, toFieldPath: a, expression: %q}", expression))
}

// multiplied uses a set of 100 patches 1,000 times, and then some more patches.
func multiplied(more int) string {
	const patch, use = "{fromFieldPath: a},", "{type: PatchSet, patchSetName: s},"
	return fmt.Sprintf("input: {patchSets: [{name: s, patches: [%s]}], resources: [{%s, patches: [%s]}]}",
		strings.Repeat(patch, 100), thing, strings.Repeat(use, 1000)+strings.Repeat(patch, more))
}

func doubled(times int, innermost string) string {
	sets := []string{"{name: s0, patches: [" + innermost + "]}"}
	for i := range times {
		sets = append(sets, fmt.Sprintf("{name: s%d, patches: [{type: PatchSet, patchSetName: s%d}, {type: PatchSet, patchSetName: "+
			"s%[2]d}]}", i+1, i))
	}
	return fmt.Sprintf("input: {patchSets: [%s], resources: [{%s, patches: [{type: PatchSet, patchSetName: s%d}]}]}",
		strings.Join(sets, ","), thing, times)
}

func looped(items, patches int) string {
	return fmt.Sprintf(`input: {resources: [{%s, forEach: {expression: "lists.range(%d)"}, patches: [%s]}]}`, thing, items,
		strings.Repeat("{fromFieldPath: a},", patches))
}

func repeated(test string) string {
	return "lists.range(300).all(i, lists.range(300).all(j, " + test + "))"
}

func padded(times int) string {
	return patched(strings.Repeat(`{type: FromValue, value: "", toFieldPath: a, transforms: [{type: string, string: {fmt: "%1000000s"}}]},`,
		times))
}

func written(path string) string {
	return patched(fmt.Sprintf("{type: FromValue, value: 1, toFieldPath: %q}", path))
}

func matched(patterns int) string {
	var list strings.Builder
	for i := range patterns {
		fmt.Fprintf(&list, `{type: regexp, regexp: "(%0100d){1000}"},`, i)
	}
	return patched("{fromFieldPath: a, transforms: [{type: match, match: {patterns: [" + list.String() + "]}}]}")
}

func transformed(value, transforms string) string {
	return patched("{type: FromValue, toFieldPath: a, value: " + value + ", transforms: [" + transforms + "]}")
}

const (
	bytesLimit   = "16 MiB"
	patchesLimit = "100,000 patches"
	costLimit    = "CEL cost limit"
	megabyte     = `{type: string, string: {fmt: "%1000000s"}},`
	longText     = "lists.range(10000).map(i, 'aaaaaaaaaa').join('')"
)

// An empty limit means that the input is within all of them.
var limitCases = map[string]struct{ input, limit string }{
	"BytesUnder":       {padded(16), ""},
	"BytesOver":        {padded(17), bytesLimit},
	"PatchesUnder":     {multiplied(0), ""},
	"PatchesOver":      {multiplied(1), patchesLimit},
	"LoopPatchesUnder": {looped(1000, 100), ""},
	"LoopPatchesOver":  {looped(991, 101), patchesLimit},
	"ItemsUnder":       {looped(1000, 0), ""},
	"ItemsOver":        {looped(1001, 0), "1,000 items"},
	"SegmentsUnder":    {written(strings.Repeat("a.", 99) + "a"), ""},
	"SegmentsOver":     {written(strings.Repeat("a.", 100) + "a"), "100 segments"},
	"IndexUnder":       {written("a[1024]"), ""},
	"IndexOver":        {written("a[1025]"), "1,024"},
	"CostUnder":        {computed("lists.range(990000).size()"), ""},
	"CostOver":         {computed("lists.range(990000).size() + lists.range(10000).size()"), costLimit},
	"CodeUnder":        {matched(4), ""},
	"CodeOver":         {matched(5), "64 MiB"},

	"SetsDouble":      {doubled(60, "{fromFieldPath: a}"), patchesLimit},
	"EmptySetsDouble": {doubled(60, ""), ""},
	"WidthOverList":   {transformed("["+strings.Repeat("1,", 1000)+"]", `{type: string, string: {fmt: "%999999v"}}`), bytesLimit},
	"RepeatedValue":   {transformed("a", megabyte+`{type: string, string: {fmt: "`+strings.Repeat("%[1]s", 1000)+`"}}`), bytesLimit},
	"Replace": {
		transformed("a", megabyte+`{type: string, string: {type: Replace, replace: {search: " ", replace: `+strings.Repeat("a", 1000)+
			`}}}`), bytesLimit,
	},
	"Base64Grows":      {transformed("a", strings.Repeat("{type: string, string: {type: Convert, convert: ToBase64}},", 200)), bytesLimit},
	"QuantityExponent": {transformed(`"1e-999999999"`, "{type: convert, convert: {toType: float64, format: quantity}}"), "within range"},
	"NestedJSON": {
		transformed(`"`+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)+`"`, "{type: convert, convert: {toType: array, format: json}}"),
		"nest more than",
	},
	"NestedLoopsInCEL": {computed("lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true)))"), costLimit},
	"CostOfAllItems": {
		`input: {resources: [{` + thing +
			`, forEach: {expression: "lists.range(1000)"}, condition: "lists.range(5000).size() > item.value"}]}`, costLimit,
	},
	"LongMapInCEL":     {computed("lists.range(50000).map(i, i).size()"), ""},
	"SharedTextInCEL":  {computed("cel.bind(s, " + longText + ", lists.range(10000).map(i, s).join(''))"), bytesLimit},
	"ListsDoubleInCEL": {computed("[[1]]" + strings.Repeat(".map(a, [a, a])", 60) + ".size()"), bytesLimit},
	"MapsDoubleInCEL":  {computed("[{}]" + strings.Repeat(".map(a, {'l': a, 'r': optional.of(a)})", 60) + ".size()"), bytesLimit},
	"ListsConcatInCEL": {computed("0 in [[1]]" + strings.Repeat(".map(a, a + a)", 60) + "[0]"), "limit"},
	"TextDoublesInCEL": {computed("['a']" + strings.Repeat(".map(a, a + a)", 60)), "limit"},
	"ReplaceInCEL":     {computed("cel.bind(s, " + longText + ", s.replace('a', s) == '' || true)"), bytesLimit},
	"JoinInCEL":        {computed("cel.bind(s, " + longText + ", s.split('').join(s))"), bytesLimit},
	"ComparedInCEL":    {computed(repeated("xr == xr && observed == observed")), costLimit},
	"DeepListsInCEL":   {computed("cel.bind(l, dyn([lists.range(50000)]), " + repeated("l == l") + ")"), costLimit},
	"SearchedInCEL":    {computed("cel.bind(l, dyn(lists.range(50000)), " + repeated("!(-1 in l)") + ")"), costLimit},
	"MeasuredInCEL":    {computed("cel.bind(s, " + longText + ", " + repeated("size(s) > 0") + ")"), costLimit},
	"TimeZonesInCEL":   {computed(repeated("timestamp(0).getHours('Europe/Zurich') >= 0")), costLimit},
	"TypesDoubleInCEL": {computed("[1]" + strings.Repeat(".map(x, {x: x})", 30) + " == 1"), "no matching overload"},
	"TypesNestInCEL":   {computed(strings.Repeat("[", 90) + strings.Repeat("]", 90)), ""},
	"SlowRegexp": {
		transformed("a", `{type: string, string: {fmt: "%200000s"}}, {type: string, string: {type: Regexp, regexp: {match: "( ?){1000}x"}}}`), "200 million steps",
	},
	"SlowRegexpInCEL":  {computed(longText + ".matches('(a?){1000}b') || true"), "200 million steps"},
	"ComputedRegexp":   {computed("matches(" + longText + ", '(a?){' + string(1000) + '}b')"), "200 million steps"},
	"ManyRegexpsInCEL": {computed("lists.range(9000).exists(i, ''.matches('(a?){1000}' + string(i)))"), "200 million steps"},
	"OneRegexpInCEL":   {computed("lists.range(9000).exists(i, ''.matches('(a?){1000}' + string(0)))"), ""},
	"HugeRegexpInCEL":  {computed("'a'.matches('(abcdef)' + '{1000}')"), "exceeds limit of 5000"},
	"RehearsalsAreFree": {`
observed: {writer: {}}
input:
  resources:
  - {` + thing + `, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: none}]}
  - {name: writer, base: {kind: Thing}, patches: [` + strings.Repeat("{type: ToEnvironmentFieldPath, fromFieldPath: kind, toFieldPath: a, transforms: ["+megabyte+"]},", 10) + `]}`, ""},
	"DistinctInCEL":     {computed("lists.range(100000).distinct()"), costLimit},
	"ComparedSetsInCEL": {computed("sets.contains(lists.range(100000), lists.range(100000))"), costLimit},
}

func TestLimits(t *testing.T) {
	for name, c := range limitCases {
		t.Run(name, func(t *testing.T) {
			want := versiontest.Parse(t, c.input)
			if c.limit != "" {
				want.Fatal = []string{c.limit}
			}
			want.Check(t, versiontest.Run(t, v2.New(time.Minute), want.Request()))
		})
	}
}

// BenchmarkLimits shows how soon each is answered, compiling included.
func BenchmarkLimits(b *testing.B) {
	for name, c := range limitCases {
		b.Run(name, func(b *testing.B) {
			req := versiontest.Parse(b, c.input).Request()
			for b.Loop() {
				versiontest.Run(b, v2.New(time.Minute), req)
			}
		})
	}
}
