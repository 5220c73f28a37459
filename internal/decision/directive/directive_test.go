package directive

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func TestMistakes(t *testing.T) {
	// Each input, with the paths of its mistakes.
	cases := map[string][]string{
		"{anything: else, logicVersion: null, recordName: null, rollout: null}": nil,
		`{logicVersion: v2, recordName: net.a-1, rollout: {from: v1, paused: false, exclude: {names: [a/b]}, allowDeletions: ["*"],
		  waves: [{name: a, percent: 0, minAge: 72h, notBefore: "2027-01-18T00:00:00Z", include: {selector: {matchLabels: {a: b}}}}],
		  window: {fromFieldPaths: [spec.a]}}}`: nil,

		"logicVersion: v9":  {"logicVersion"},
		"logicVersion: ''":  {"logicVersion"},
		"logicVersion: 1.2": {"logicVersion"},
		"recordName: a/b":   {"recordName"},
		"recordName: [a]":   {"recordName"},
		"recordName: a123456789b123456789c123456789d123456789e123456789f1234":  nil,
		"recordName: a123456789b123456789c123456789d123456789e123456789f12345": {"recordName"},

		"rollout: soon":       {"rollout"},
		"rollout: {}":         nil,
		"rollout: {from: 1}":  {"rollout.from"},
		"rollout: {from: v9}": {"rollout.from"},
		"rollout: {from: v1, pause: true, paused: 'true', exclude: {}, allowDeletions: ['']}": {
			"rollout.pause", "rollout.paused", "rollout.exclude", "rollout.allowDeletions[0]",
		},
		"rollout: {from: v1, waves: [{percent: 101, include: {}}, {percent: -1, minAge: 3w}, {percent: 0.5, notBefore: '18.1.2027', minAge: -1h}]}": {
			"rollout.waves[0].percent", "rollout.waves[0].include", "rollout.waves[1].percent", "rollout.waves[1].minAge",
			"rollout.waves[2].percent", "rollout.waves[2].notBefore", "rollout.waves[2].minAge",
		},
		"rollout: {from: v1, window: {}}": {"rollout.window", "rollout.window.duration"},
		"rollout: {from: v1, window: {cron: x, duration: 0s, timeZone: Mars}}": {
			"rollout.window.cron", "rollout.window.duration",
			"rollout.window.timeZone",
		},
		"rollout: {from: v1, window: {fromFieldPaths: ['', 'a[', 'a[*]', a], dayOfWeek: someday}}": {
			"rollout.window.fromFieldPaths[0]", "rollout.window.fromFieldPaths[1]", "rollout.window.fromFieldPaths[2]",
			"rollout.window.dayOfWeek",
		},
		"rollout: {inputs: {v1: {}}, pasued: true}": {"rollout.inputs", "rollout.pasued"},
		"rollout: {expedite: v2, withdrawn: [v2@3fa9c1d2e4b5, v2@3fa9], waves: [{approved: none}, {approved: all}]}": {
			"rollout.expedite", "rollout.withdrawn[1]", "rollout.waves[1].approved",
		},
		"rollout: {maxUnhealthy: -1, progressDeadline: 0s, rollBackAfter: soon}": {
			"rollout.maxUnhealthy", "rollout.progressDeadline", "rollout.rollBackAfter",
		},
		"rollout: {window: {except: [{from: '2027-01-02', until: '2027-01-02'}, {from: '2027-01-02', until: '2027-01-01'}, {from: Monday}]}}": {
			"rollout.window.except[1].until", "rollout.window.except[2].from", "rollout.window.except[2].until",
		},
	}
	for doc, want := range cases {
		var input map[string]any
		if err := yaml.Unmarshal([]byte(doc), &input); err != nil {
			t.Fatal(err)
		}
		packed, err := wire.Pack(input)
		if err != nil {
			t.Fatal(err)
		}
		_, problems := NewReader([]string{"v1", "v2"}).Read(packed, "")
		var got []string
		for _, p := range problems {
			got = append(got, p.Path.String())
		}
		if diff := cmp.Diff(want, got, cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
			t.Errorf("%s\n%v\n-want +got:\n%s", doc, problems, diff)
		}
	}
}
