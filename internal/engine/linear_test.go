package engine_test

import (
	"fmt"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v4 "github.com/function-versioned/function-versioned/versions/v4"
)

type fields = map[string]any

func listOf(n int, item func(key string) any) []any {
	items := make([]any, n)
	for i := range items {
		items[i] = item(fmt.Sprint("k", i))
	}
	return items
}

func mapOf[V any](n int, format string, v V) map[string]V {
	m := make(map[string]V, n)
	for i := range n {
		m[fmt.Sprintf(format, i)] = v
	}
	return m
}

func template(name, field string, v any) fields {
	return fields{"name": name, "base": fields{"apiVersion": "v1", "kind": "Thing"}, field: v}
}

func withTemplates(c versiontest.Case, templates ...any) versiontest.Case {
	c.Input = fields{"resources": templates}
	return c
}

// shapes are inputs in which two things grow together, so that any pass over one for each of the other would show.
var shapes = map[string]func(n int) versiontest.Case{
	"ReadsOfOneMap": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{XR: fields{"spec": mapOf[any](n, "k%d", 1)}},
			template("a", "patches", listOf(n, func(key string) any {
				return fields{"fromFieldPath": "spec." + key}
			})))
	},
	"MergesIntoOneMap": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{}, template("a", "patches", listOf(n, func(key string) any {
			policy := fields{"toFieldPath": "ForceMergeObjects", "onConflict": "Keep"}
			return fields{"type": "FromValue", "value": fields{"inner": fields{key: 1}}, "toFieldPath": "spec", "policy": policy}
		})))
	},
	"DeepMerges": func(n int) versiontest.Case {
		deep := fields{"a": 1}
		for range n / 2 {
			deep = fields{"a": deep}
		}
		return withTemplates(versiontest.Case{}, template("a", "patches", listOf(3, func(string) any {
			return fields{
				"type": "FromValue", "value": deep, "toFieldPath": "spec", "policy": fields{"toFieldPath": "MergeObjects", "onConflict": "Keep"},
			}
		})))
	},
	"AppendsToOneList": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{}, template("a", "patches", listOf(n, func(key string) any {
			return fields{"type": "FromValue", "value": key, "toFieldPath": "spec.l", "policy": fields{"toFieldPath": "Append"}}
		})))
	},
	"MergesIntoOneList": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{}, template("a", "patches", listOf(n, func(key string) any {
			return fields{"type": "FromValue", "value": []any{key}, "toFieldPath": "spec.l", "policy": fields{"toFieldPath": "AppendArray"}}
		})))
	},
	"MergesIntoOneNestedList": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{}, template("a", "patches", listOf(n, func(key string) any {
			policy := fields{"toFieldPath": "MergeObjectsAppendArrays"}
			return fields{"type": "FromValue", "value": fields{"l": []any{key}}, "toFieldPath": "spec", "policy": policy}
		})))
	},
	"ChecksOfOneMap": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{Observed: map[string]fields{"a": {"status": mapOf[any](n, "k%d", 1)}}},
			template("a", "readinessChecks", listOf(n, func(string) any { return fields{"type": "NonEmpty", "fieldPath": "status"} })))
	},
	"TemplatesForOneResource": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{}, append([]any{template("a", "patches", nil)}, listOf(n, func(key string) any {
			return fields{"name": "a", "patches": []any{fields{"fromFieldPath": "kind", "toFieldPath": "spec." + key}}}
		})...)...)
	},
	"LoopsBesideAnonymousResources": func(n int) versiontest.Case {
		observed := mapOf(n, "resource-%d", fields{"metadata": fields{"annotations": fields{annotation.Digest: "x"}}})
		observed["a"] = fields{}
		return withTemplates(versiontest.Case{Observed: observed}, append(listOf(n, func(key string) any {
			return template(key, "forEach", fields{"fromFieldPath": "spec.none"})
		}), template("a", "patches", nil))...)
	},
	"ReadsOfLaterWrites": func(n int) versiontest.Case {
		return withTemplates(versiontest.Case{Observed: mapOf(1, "b%d", fields{})},
			template("a", "patches", listOf(n, func(key string) any {
				return fields{"type": "FromEnvironmentFieldPath", "fromFieldPath": key}
			})),
			template("b0", "patches", listOf(n, func(key string) any {
				return fields{"type": "ToEnvironmentFieldPath", "fromFieldPath": "kind", "toFieldPath": key}
			})))
	},
	"ChainOfDependencies": func(n int) versiontest.Case {
		previous := []any{}
		return withTemplates(versiontest.Case{}, listOf(n, func(key string) any {
			defer func() { previous = []any{key} }()
			return template(key, "dependsOn", previous)
		})...)
	},
}

// BenchmarkLinear shows whether ten times the input takes about ten times as long.
func BenchmarkLinear(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{300, 3000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				fn, req := v4.New(time.Minute).Function, &fnv1.RunFunctionRequest{}
				encoded, err := proto.Marshal(shape(n).Request())
				if err != nil || wire.DecodeRequest(encoded, req) != nil {
					b.Fatal("cannot pack the request", err)
				}
				call := func() {
					if rsp, err := wire.Call(b.Context(), fn, req); err != nil || versiontest.Fatal(rsp) != "" {
						b.Fatal(err, versiontest.Fatal(rsp))
					}
				}
				call()
				for b.Loop() {
					call()
				}
			})
		}
	}
}
