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
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The dispatcher's fields.
const (
	fieldLogicVersion = edition.FieldLogicVersion
	fieldRecordName   = edition.FieldRecordName
	fieldRollout      = edition.FieldRollout
)

// Directives are what an input tells the dispatcher.
type Directives struct {
	LogicVersion string
	// HasLogicVersion is true even if the field has a mistake, which leaves LogicVersion empty.
	HasLogicVersion bool
	// Forced is whether a command has replaced LogicVersion.
	Forced bool

	RecordName string
	Rollout    *rollout.Plan // It is nil if there is no rollout.

	// IsPipeline is whether the step rolls out all the steps before it.
	IsPipeline bool

	input *structpb.Struct
}

// AnyIn reports whether an input sets any of the dispatcher's fields.
func AnyIn(input wire.Value) bool {
	return input.At(fieldLogicVersion).IsSet() || input.At(fieldRollout).IsSet() || input.At(fieldRecordName).Exists() ||
		edition.IsPipelineInput(input)
}

// LogicVersionIn returns the version that an input names, or "". It is for a command that has no bundle to read it with.
func LogicVersionIn(input wire.Value) string { return input.At(fieldLogicVersion).Text() }

// APIVersion returns the input's apiVersion.
func (d Directives) APIVersion() string { return wire.Read(d.input).At("apiVersion").Text() }

// Content returns the input as a version is to see it, without the dispatcher's fields.
func (d Directives) Content() *structpb.Struct { return edition.Content(d.input) }

// Edition returns the name of the edition that this input is under a logic version.
func (d Directives) Edition(version string) edition.Name { return edition.Of(version, d.Content()) }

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

// Versions returns the names of the bundle's versions, oldest first. The caller must not change them.
func (r *Reader) Versions() []string { return r.versions }

// Read returns the directives of an input, which may be nil, and their mistakes. If force is not empty, it replaces the
// input's logicVersion.
func (r *Reader) Read(input *structpb.Struct, force string) (Directives, problem.List) {
	var problems problem.List
	fields := wire.Read(input)
	d := Directives{input: input, LogicVersion: force, Forced: force != "", IsPipeline: edition.IsPipelineInput(fields)}
	if d.IsPipeline {
		return r.readPipeline(d)
	}

	if v, at := fields.At(fieldLogicVersion), fieldpath.At(fieldLogicVersion); !d.Forced && v.IsSet() {
		if d.HasLogicVersion = true; isText(v, at, &problems) {
			d.LogicVersion = v.Text()
			r.checkField(d.LogicVersion, at, &problems)
		}
	}
	if v, at := fields.At(fieldRecordName), fieldpath.At(fieldRecordName); v.IsSet() && isText(v, at, &problems) {
		d.RecordName = v.Text()
		if len(validation.IsQualifiedName(record.Named(d.RecordName).Annotation())) > 0 && d.RecordName != "" {
			problems.Addf(at, "%.100q cannot end an annotation's key: "+
				"use up to 55 letters, digits, '-', '_' or '.', and end with a letter or digit", d.RecordName)
		}
	}
	if v := fields.At(fieldRollout); v.IsSet() {
		c := r.compile(v)
		d.Rollout, problems = c.plan, append(problems, c.problems...)
	}
	return d, problems
}

// compile returns the plan of a rollout, from the cache if it can.
func (r *Reader) compile(v wire.Value) compiled {
	if v.At("inputs").Exists() {
		c := r.compile(wire.Read(wire.Without(v.Struct(), "inputs")))
		c.problems = slices.Clip(c.problems)
		c.problems.Addf(fieldpath.At(fieldRollout, "inputs"), "is no longer a field, as each XR reads its old input from its old revision. "+
			"First annotate each XR that still waits with %s=REVISION, naming the last revision whose main input it ran. "+
			"Then remove this field, and then the pins", annotation.Pin)
		return c
	}
	key := v.AppendCanonical(nil)
	if c, ok := r.plans.Get(key); ok {
		return c
	}
	at := fieldpath.At(fieldRollout)
	var in v1beta1.Rollout
	unreadable := decode.Strict(v.Decode(), &in, at)
	plan, problems := r.compiler.Compile(&in, at)
	if in.From != "" {
		r.checkField(in.From, at.Field("from"), &problems)
	}
	// A field of the wrong type was left empty. Do not report it a second time, as missing.
	problems = slices.DeleteFunc(problems, func(p problem.Problem) bool {
		return slices.ContainsFunc(unreadable, func(u problem.Problem) bool { return isWithin(p.Path, u.Path) })
	})
	c := compiled{plan: plan, problems: append(unreadable, problems...)}
	const planBytes, growth, problemBytes = 4 << 10, 8, 512
	r.plans.Add(key, c, planBytes+growth*len(key)+problemBytes*len(c.problems))
	return c
}

// CheckVersion returns an error if the bundle does not have this version.
func (r *Reader) CheckVersion(version string) error {
	if slices.Contains(r.versions, version) {
		return nil
	}
	return fmt.Errorf("logic version %.100q is not in this build, which has %s", version, strings.Join(r.versions, ", "))
}

func (r *Reader) checkField(version string, at fieldpath.Path, problems *problem.List) {
	if err := r.CheckVersion(version); err != nil {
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
