package jsonschema_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/testutil/schematest"
)

func TestTheInputOfKindPipeline(t *testing.T) {
	schema := schematest.New(t, "v1", "v2")
	for fields, isValid := range map[string]bool{
		"rollout: {}": true, "rollout: {edits: true, waves: [{percent: 10}]}": true,
		"rollout: {from: v1}": false, "rollout: {edits: false}": false, "rollout: {wave: []}": false, "logicVersion: v1": false, "resources: []": false,
	} {
		var document map[string]any
		step := "  - {step: last, functionRef: {name: ours}, input: {apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Pipeline, " + fields + "}}"
		if err := yaml.Unmarshal([]byte(strings.TrimSpace(valid)+"\n"+step), &document); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(document); (err == nil) != isValid {
			t.Errorf("with %s: want valid: %t, got %v", fields, isValid, err)
		}
	}
}
