// Package schematest loads what the schema command prints into a JSON Schema validator.
package schematest

import (
	"bytes"
	"encoding/json"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/function-versioned/function-versioned/internal/command/jsonschema"
)

// New returns the validator for a build with the given versions. It fails the test if the schema is not valid JSON Schema.
func New(t *testing.T, versions ...string) *validator.Schema {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	built, err := jsonschema.Build(versions)
	must(err)
	text, err := json.Marshal(built)
	must(err)
	document, err := validator.UnmarshalJSON(bytes.NewReader(text))
	must(err)
	compiler := validator.NewCompiler()
	must(compiler.AddResource("composition.json", document))
	schema, err := compiler.Compile("composition.json")
	must(err)
	return schema
}
