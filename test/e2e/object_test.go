//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// An object is any Kubernetes object.
type object map[string]any

// at returns a field, or nil.
func (o object) at(path string) any {
	value, _ := fieldpath.Pave(o).GetValue(path)
	return value
}

// text returns a field as text, or "".
func (o object) text(path string) string {
	if value := o.at(path); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

func (o object) list(path string) []object {
	items, _ := o.at(path).([]any)
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}

func (o object) condition(conditionType string) object {
	for _, c := range o.list("status.conditions") {
		if c.text("type") == conditionType {
			return c
		}
	}
	return nil
}

// is returns an error unless the condition is True.
func (o object) is(conditionType string) error {
	if o.condition(conditionType).text("status") != "True" {
		return fmt.Errorf("%s is not %s: %v", o.text("metadata.name"), conditionType, o.at("status.conditions"))
	}
	return nil
}

func parseAll(t *testing.T, documents string) []object {
	t.Helper()
	var objects []object
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents)); ; {
		var o object
		switch err := decoder.Decode(&o); {
		case errors.Is(err, io.EOF):
			return objects
		case err != nil:
			t.Fatalf("%v in:\n%s", err, documents)
		case o != nil:
			objects = append(objects, o)
		}
	}
}

func parse(t *testing.T, format string, args ...any) object {
	t.Helper()
	return parseAll(t, fmt.Sprintf(format, args...))[0]
}
