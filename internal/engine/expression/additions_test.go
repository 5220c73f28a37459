package expression_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

var withAdditions = expression.NewLanguage(expression.Rules{OptionalTypes: 2, Strings: 5, Lists: 3, MixedArithmetic: true, MapFunctions: true})

func TestAdditions(t *testing.T) {
	for source, tc := range map[string]struct {
		want    any
		outcome outcome
	}{
		"xr.spec.replicas * xr.spec.ratio": {want: 1.5},
		"1 - 0.25":                         {want: 0.75},
		"xr.spec.replicas / 2":             {want: int64(1)},
		"xr.spec.zones[0] + 'b'":           {want: "ab"},
		"xr.spec.zones[0] + 0.5":           {outcome: failed},
		"xr.spec.tags * 2":                 {outcome: failed},
		"9223372036854775807 + 1":          {outcome: failed},

		"xr.spec.tags.merge({'m': 1, 'a': 2}).transformList(k, v, v)": {want: []any{int64(2), int64(1), "last"}},
		"{'a': {'b': 1}}.merge({'a': {'c': 'x'}})":                    {want: object{"a": object{"c": "x"}}},
		"{'a': 1}.merge({}) == {'a': 1}":                              {want: true},
		"xr.spec.tags.merge({}).absent":                               {outcome: missing},
		"xr.spec.tags.merge(xr.spec.absent)":                          {outcome: missing},
		"xr.spec.tags.merge(xr.spec.zones)":                           {outcome: failed},

		"lists.range(12).transformMap(i, v, v).map(k, k) == lists.range(12)":    {want: true},
		"'hgfedcba'.split('').transformMapEntry(i, v, {v: i}).map(k, k).join()": {want: "abcdefgh"},
		"xr.spec.zones.transformMapEntry(i, v, {'same': v})":                    {outcome: failed},
		"lists.range(20000).transformMap(i, v, v).size()":                       {want: int64(20000)},

		"cel.bind(m, lists.range(3000).transformMap(i, v, v), m.map(k, m.merge(m).size()))": {outcome: overLimit},
		"cel.bind(l, lists.range(3000), l.transformMap(i, v, l).size())":                    {outcome: overLimit},
	} {
		got, outcome := evaluate(t, withAdditions, source, expression.Anything)
		if diff := cmp.Diff(tc.want, got); diff != "" || outcome != tc.outcome {
			t.Errorf("%s: outcome %q, want %q (-want +got):\n%s", source, outcome, tc.outcome, diff)
		}
	}
}

func TestTraps(t *testing.T) {
	for want, sources := range map[expression.TrapKind][]string{
		expression.OptionalComparison: {
			"xr.spec.?a == null", "null != xr.?spec.a", "xr.spec.?a == xr.spec.b", "xr.spec.tags[?'a'] == 'x'", "xr.spec[?'a'].b[0] == null",
			"xr.spec.?a in xr.spec.list", "xr.spec.?a in ['a', null]", "null in [xr.spec.?a, 1]", "xr.spec.list.first() == xr.spec.a",
			"(xr.spec.on ? xr.spec.?a : xr.spec.b) == null", "cel.bind(a, xr.spec.?a, a == null)", "xr.spec.l.map(i, i.?a).exists(a, a == null)",
			"cel.bind(a, xr.spec.tags[?'a'], a == 'x')",
		},
		expression.ObservedReady:   {"observed.composite.ready", "observed.resources[item.key].ready", "observed.?resources.?a.ready"},
		expression.FieldWithDouble: {"xr.spec.a * 1.5", "0.5 + xr.spec.a"},
		0: {
			"xr.spec.?a == optional.none()", "xr.spec.?a == xr.spec.tags[?'b']", "xr.spec.?a.orValue(null) == null",
			"xr.spec.?a.hasValue() == true",
			"xr.spec.tags[?'a'].orValue('') == 'x'", "xr.spec.tags[?'a'].value() == 'x'", "has(xr.spec.?a.b) == false", "'a' in [?xr.spec.?a]",
			"xr.spec.?a in [optional.none()]", "xr.spec.a == null", "xr.spec.?a.optMap(a, a == null)",
			"desired.resources.a.ready", "observed.resources.a.resource.status.ready", "double(xr.spec.a) * 1.5", "xr.spec.a * 2",
		},
	} {
		for _, source := range sources {
			program, err := withAdditions.Compile(source, expression.Anything)
			if err != nil {
				t.Errorf("%s: %v", source, err)
				continue
			}
			var got expression.TrapKind
			for _, trap := range program.Traps() {
				got = trap.Kind
			}
			if got != want {
				t.Errorf("%s: got trap %d, want %d", source, got, want)
			}
		}
	}
}
