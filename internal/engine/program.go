package engine

import (
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

// A program is a compiled input. Concurrent calls share it, so nothing in it
// changes once it is compiled.
type program struct {
	// refusal is why the input cannot run. If it is set, nothing else is.
	refusal error

	rules              *Rules
	ttl                *time.Duration
	environmentPatches []*patch
	templates          []*template
	secret             secretReference
	names              *naming.Plan

	slots           int
	patches         int  // Once sets are expanded, with each loop counted once.
	tracksConflicts bool // Some patch has an onConflict that needs a ledger.
	lookahead       lookahead
	droppedPatches  error // A warning for every answer.

	// secrets is findSecrets, run at most once and only if a message needs it.
	secrets func() *flow.Set
}

type template struct {
	naming.Template

	index     int
	at        fieldpath.Path
	owner     string         // How messages name it.
	base      map[string]any // Normalized. Nil if it has none.
	baseSize  int
	condition *expression.Program
	loop      *loop
	patches   []*patch
	size      int // Of patches, once sets are expanded.
	details   []detail
	checks    []readiness.Check
	hasChecks bool // Of its own, rather than the default.

	writesEnvironment bool
}

type loop struct {
	path       fieldpath.Path
	expression *expression.Program // In place of path.
	keyPath    fieldpath.Path
}

type patchSet struct {
	name    string
	patches []*patch
	size    size
}

// A size counts what a list of patches expands to. It stops a little past the
// limit, so that sets that double sixty times do not overflow it.
type size struct{ patches, uses int }

// A place is something that a patch reads or writes.
type place uint8

const (
	inInput place = iota // A value or an expression.
	inComposite
	inComposed
	inEnvironment
	inItem
	inSecretReference
)

// A need is a patch's policy.fromFieldPath.
type need uint8

const (
	optional need = iota
	required
	// misspelt acts as optional in a template, and as required elsewhere.
	misspelt
)

type onConflict uint8

const (
	unstated onConflict = iota // That of the set's use, else overwrite.
	overwrite
	keep
	warn
	fail
)

// A patch writes one value, or stands for a set.
type patch struct {
	at      fieldpath.Path
	setName string // Of the set that it is written in, if any.

	include, exclude *filter.Filter
	condition        *expression.Program
	need             need
	onConflict       onConflict

	set *patchSet // If it is set, nothing below is.

	from, to   place
	sources    []source
	combine    *transform.Format
	expression *expression.Program
	value      any
	transforms transform.Chain
	target     source
	policy     merge.Policy

	// These are mistakes that a version lets pass until they are reached.
	failsAtOnce   error
	failsOnceRead error
}

// A source is a field path, and the field of the input that spells it.
type source struct {
	fieldpath.Ref
	parent fieldpath.Path
	name   string
	// slot is shared by the sources with the same text. See call.remembered.
	slot int
}

func (s source) at() fieldpath.Path { return s.parent.Field(s.name) }

type secretReference struct {
	name, namespace string
	patches         []*patch
}

// each visits the patches in the order in which they apply. It visits the use
// of a set, and then the set's own.
func each(patches []*patch, visit func(*patch)) {
	for _, p := range patches {
		visit(p)
		if p.set != nil && p.set.size.patches > 0 {
			each(p.set.patches, visit)
		}
	}
}
