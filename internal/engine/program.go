package engine

import (
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A program is a compiled input. Concurrent calls share it, so nothing in it
// changes once it is compiled.
type program struct {
	// invalid says why the input cannot run. If it is set, the other fields are empty.
	invalid error

	rules              *Rules
	ttl                *time.Duration
	environmentPatches []*patch
	templates          []*template
	secret             secretReference
	names              *naming.Plan

	slots           int  // The number of different field paths. See inputPath.slot.
	patches         int  // The number of patches once sets are expanded, with each loop counted once.
	tracksConflicts bool // True if some patch's onConflict needs to know which patch wrote each field.
	hasAppends      bool // True if some patch has the policy Append.
	lookahead       lookahead
	droppedPatches  error // If it is set, every answer carries it as a warning.

	weight      int // About how much memory it keeps.
	mostKeyUses int // How often $(key) occurs in one path or name, at most.
}

type template struct {
	naming.Template

	index    int
	at       fieldpath.Path
	owner    string         // How messages name the template.
	base     map[string]any // Normalized. It is nil if the template has no base.
	baseSize int
	// encodedBase is nil if base is, and for a base that is too large or too wide to gain from it.
	encodedBase *wire.Base
	condition   *expression.Program
	loop        *loop
	dependsOn   []string // The names of templates.
	patches     []*patch
	size        int // The number of patches once sets are expanded.
	details     []detail
	checks      []readiness.Check
	hasChecks   bool // False if checks is the default.

	writesEnvironment bool
}

type loop struct {
	path       fieldpath.Path
	expression *expression.Program // If it is set, path is not.
	keyPath    fieldpath.Path
}

type patchSet struct {
	name    string
	patches []*patch
	size    size
}

// A size counts what a list of patches expands to. Counting stops just past the limit,
// because nested patch sets can double the count at each level and would overflow it.
type size struct{ patches, uses int }

// A place is something that a patch reads or writes.
type place uint8

const (
	inInput place = iota // The patch has a fixed value or an expression.
	inComposite
	inComposed
	inEnvironment
	inItem
	inSecretReference
)

// A sourcePolicy is a patch's policy.fromFieldPath.
type sourcePolicy uint8

const (
	optional sourcePolicy = iota
	required
	// misspelt acts as optional in a template, and as required elsewhere.
	misspelt
)

type onConflict uint8

const (
	unstated onConflict = iota // The patch inherits the policy of the PatchSet patch that uses it, or else overwrites.
	overwrite
	keep
	warn
	fail
)

// A patch writes one value, or applies a patch set.
type patch struct {
	at      fieldpath.Path
	setName string // The patch set that it is written in, if any.

	include, exclude *filter.Filter
	condition        *expression.Program
	sourcePolicy     sourcePolicy
	onConflict       onConflict

	set *patchSet // The set to apply. If there is one, the fields below are empty.

	from, to    place
	sources     []inputPath
	combine     *transform.Format
	expression  *expression.Program
	value       any
	transforms  transform.Chain
	toPath      inputPath
	policy      merge.Policy
	mayLeaveGap bool // Its writes are checked once all templates have run.
	// isSharedByItems is true if, in a loop, each item would replace what the one before wrote, and that calls for a warning.
	isSharedByItems bool

	// These are mistakes in the input that fail a call only if it reaches this patch.
	errBeforeRead error
	errAfterRead  error
}

func (p *patch) isConditional() bool {
	return p.include != nil || p.exclude != nil || p.condition != nil
}

// An inputPath is a field path, and the place in the input where it is written.
type inputPath struct {
	fieldpath.Ref
	parent fieldpath.Path
	name   string
	// slot is an index into call.xrFields. Paths with the same text share one.
	slot int
}

func (s inputPath) at() fieldpath.Path { return s.parent.Field(s.name) }

type secretReference struct {
	name, namespace string
	patches         []*patch
}

// walkPatches visits the patches in the order in which they apply. It visits a
// PatchSet patch, and then the patches of its set.
func walkPatches(patches []*patch, visit func(*patch)) {
	for _, p := range patches {
		visit(p)
		if p.set != nil && p.set.size.patches > 0 {
			walkPatches(p.set.patches, visit)
		}
	}
}

const (
	fromValue     = "FromValue"
	fromSecretKey = "FromConnectionSecretKey"
	fromFieldPath = "FromFieldPath"
)

// A detail is one connection detail of a template.
type detail struct {
	at         fieldpath.Path
	name       string
	kind       string
	value      string
	secretKey  string
	path       inputPath
	transforms transform.Chain
}

// A lookahead lets a template see what later ones write to the environment. Before
// the real run, a dry run applies only the patches that write to the environment.
type lookahead struct {
	writes *writeTree // Nil if no template could see any.
	// chained is true if an expression that reads the environment decides what is
	// written to it. The writes of one dry run may then cause more in the next.
	chained bool
}
