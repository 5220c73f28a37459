// Package directive reads the fields of an input that belong to the dispatcher:
// logicVersion, recordName and rollout. The rest of the input is a version's,
// and may be of any type.
package directive

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The dispatcher's fields.
const (
	fieldLogicVersion = "logicVersion"
	fieldRecordName   = "recordName"
	fieldRollout      = "rollout"
	fieldInputs       = "inputs" // Of the rollout.
)

// Directives are what an input tells the dispatcher.
type Directives struct {
	LogicVersion string // Empty if the input does not choose.
	RecordName   string
	Rollout      *rollout.Plan // Nil if there is none.

	input  *structpb.Struct
	inputs map[string]wire.Value
}

// A Reader reads inputs for one bundle. It is safe for concurrent use.
type Reader struct {
	versions []string
	compiler *rollout.Compiler
	plans    *cache.Cache[compiled]
}

type compiled struct {
	plan     *rollout.Plan
	problems problem.List
}

// NewReader returns a Reader for a bundle of these versions.
func NewReader(versions []string) *Reader {
	const maxBytes = 8 << 20
	return &Reader{versions: versions, compiler: rollout.NewCompiler(), plans: cache.New[compiled](maxBytes)}
}

// Check returns every mistake in the dispatcher's fields of an input.
func Check(input map[string]any, versions []string) problem.List {
	packed, err := wire.Pack(input)
	if err != nil {
		return problem.List{{Message: err.Error()}}
	}
	_, problems := NewReader(versions).Read(packed, "")
	return problems
}

// Read returns the directives of an input, which may be nil, and their
// mistakes. An override stands in for the input's choice of version.
func (r *Reader) Read(input *structpb.Struct, override string) (Directives, problem.List) {
	var problems problem.List
	fields := wire.Read(input)
	d := Directives{input: input, LogicVersion: override}

	if v, at := fields.At(fieldLogicVersion), fieldpath.At(fieldLogicVersion); override == "" && v.IsSet() && isText(v, at, &problems) {
		d.LogicVersion = v.Text()
		r.checkVersion(d.LogicVersion, at, &problems)
	}
	if v, at := fields.At(fieldRecordName), fieldpath.At(fieldRecordName); v.IsSet() && isText(v, at, &problems) {
		d.RecordName = v.Text()
		if len(validation.IsQualifiedName(string(record.KeyFor(d.RecordName)))) > 0 {
			problems.Addf(at, "%.100q cannot end an annotation's key: use up to 49 letters, digits, '-', '_' or '.', and end with a letter or digit", d.RecordName)
		}
	}
	if v := fields.At(fieldRollout); v.IsSet() {
		c := r.compile(v)
		d.Rollout, problems = c.plan, append(problems, c.problems...)
		r.readInputs(&d, v.At(fieldInputs), &problems)
	}
	if override == "" {
		problems = append(problems, d.CheckTarget(d.LogicVersion)...)
	}
	return d, problems
}

// compile leaves the rollout's inputs aside, as they can be far larger than the
// rest and do not bear on the plan.
func (r *Reader) compile(v wire.Value) compiled {
	if v.At(fieldInputs).Kind() == wire.Object {
		v = wire.Read(wire.Without(v.Struct(), fieldInputs))
	}
	key := v.AppendCanonical(nil)
	if c, ok := r.plans.Get(key); ok {
		return c
	}
	at := fieldpath.At(fieldRollout)
	var in v1beta1.Rollout
	unreadable := decode.Strict(v.Decode(), &in, at)
	plan, problems := r.compiler.Compile(&in, at)
	if in.From == "" {
		problems.Addf(at.Field("from"), "is required: name the version that an XR with no record runs today")
	} else {
		r.checkVersion(in.From, at.Field("from"), &problems)
	}
	// A field of the wrong type was left empty, which is no second mistake.
	problems = slices.DeleteFunc(problems, func(p problem.Problem) bool {
		return slices.ContainsFunc(unreadable, func(u problem.Problem) bool { return isWithin(p.Path, u.Path) })
	})
	c := compiled{plan: plan, problems: append(unreadable, problems...)}
	const planBytes, growth, problemBytes = 4 << 10, 8, 512
	r.plans.Add(key, c, planBytes+growth*len(key)+problemBytes*len(c.problems))
	return c
}

// Lacks returns an error, which lists the bundle, if it lacks this version.
func (r *Reader) Lacks(version string) error {
	if slices.Contains(r.versions, version) {
		return nil
	}
	return fmt.Errorf("logic version %.100q is not in this build, which has %s", version, strings.Join(r.versions, ", "))
}

func (r *Reader) checkVersion(version string, at fieldpath.Path, problems *problem.List) {
	if err := r.Lacks(version); err != nil {
		problems.Addf(at, "%v", err)
	}
}

func isWithin(path, outer fieldpath.Path) bool {
	return len(path) >= len(outer) && slices.Equal(path[:len(outer)], outer)
}

func isText(v wire.Value, at fieldpath.Path, problems *problem.List) bool {
	if v.Kind() != wire.String {
		*problems = append(*problems, decode.Strict(v.Decode(), new(string), at)...)
	}
	return v.Kind() == wire.String
}
