package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

// A compiler compiles one input. It continues after a mistake, so that all are
// reported together.
type compiler struct {
	problem.Collector

	rules      *Rules
	function   *Function
	input      v1beta1.Resources
	program    *program
	transforms transform.Compiler
	sets       map[string]*setInProgress
	patchTypes map[scope]map[string]patchType
	slots      map[string]int
	inspection *Inspection // It is nil unless lint asks for one.

	expressions      map[expressionKey]*expression.Program
	expressionWeight int
	baseWeight       int // Of the templates' encoded bases.
	segments         int // The total over all field paths, for estimating memory.
}

type expressionKey struct {
	source string
	want   expression.Result
}

func (f *Function) newCompiler() *compiler {
	rules := &f.rules
	c := &compiler{
		rules:       rules,
		function:    f,
		program:     &program{rules: rules},
		sets:        map[string]*setInProgress{},
		patchTypes:  map[scope]map[string]patchType{},
		slots:       map[string]int{},
		expressions: map[expressionKey]*expression.Program{},
	}
	c.transforms = transform.Compiler{Rules: &rules.Transforms, Collector: &c.Collector}
	return c
}

func (c *compiler) compile(raw map[string]any) *program {
	undecodable := decode.Strict(raw, &c.input, nil)
	in, p := &c.input, c.program

	c.compileSettings()
	c.compileSets()
	if in.Environment != nil {
		p.environmentPatches = c.compilePatches(in.Environment.Patches, fieldpath.At("environment").Field("patches"), environmentScope)
	}
	c.compileSecretReference()
	c.compileTemplates(raw)
	if len(p.templates)+len(p.environmentPatches) == 0 {
		c.AlwaysRejectf(nil, "it needs resources or environment.patches")
	}
	c.checkExpandedPatches()

	c.Rejections = append(c.attribute(undecodable), withoutFollowOnErrors(c.Rejections, undecodable)...)
	if len(c.Rejections) > 0 {
		// Keep only the text, so that the cache does not retain the list of problems.
		return &program{invalid: errors.New("invalid input: " + c.Rejections.Error())}
	}
	return p
}

func (c *compiler) compileSettings() {
	in := &c.input
	if in.TTL != "" {
		ttl, err := time.ParseDuration(in.TTL)
		if err != nil {
			c.AlwaysRejectf(fieldpath.At("ttl"), "%q is not a duration, such as 90s or 5m", in.TTL)
		}
		c.program.ttl = &ttl
	}
	if in.LogicVersion != "" || in.RecordName != "" || in.Rollout != nil {
		c.AlwaysRejectf(nil, "logicVersion, recordName and rollout are for a dispatcher, and this version was called without one")
	}
}

func (c *compiler) compileTemplates(raw map[string]any) {
	written, _ := raw["resources"].([]any)
	names := make([]naming.Template, len(c.input.Resources))
	based := map[string]bool{}
	for i := range c.input.Resources {
		asWritten, _ := written[i].(map[string]any)
		t := c.compileTemplate(i, &c.input.Resources[i], asWritten)
		if t.base != nil && based[t.Name] {
			c.duplicate(t.at.Field("name"), "template with a base", t.Name)
		}
		based[t.Name] = based[t.Name] || t.base != nil
		c.program.templates, names[i] = append(c.program.templates, t), t.Template
	}
	c.checkDependencies()
	c.Owner = ""
	if len(c.input.Moved) > 0 && !c.requireFeature(Moves, fieldpath.At("moved"), "moved") {
		c.input.Moved = nil
	}
	c.program.names = naming.NewPlan(names, c.input.Moved, &c.Collector)
}

// mistakef rejects the input if this version refuses the mistake.
func (c *compiler) mistakef(m Mistake, at fieldpath.Path, format string, args ...any) {
	if c.rules.Refuses.Has(m) {
		c.AlwaysRejectf(at, format, args...)
	}
	if c.inspection != nil {
		c.inspection.Mistakes[m] = append(c.inspection.Mistakes[m], problem.Problem{Path: at, Message: fmt.Sprintf(format, args...)})
	}
}

func (c *compiler) duplicate(at fieldpath.Path, what, name string) {
	if c.rules.RefusesDuplicates {
		c.AlwaysRejectf(at, "there is already a %s named %q", what, name)
		return
	}
	c.Warnf(at, "there is already a %s named %q, which this version drops in silence", what, name)
}

// path parses a field path. Parent and name say where in the input it is written.
func (c *compiler) path(text string, parent fieldpath.Path, name string, parse func(string) (fieldpath.Path, error)) inputPath {
	s := inputPath{parent: parent, name: name}
	s.Path, s.Mistake = parse(text)
	c.segments += len(s.Path)
	c.noteKeyUses(text)
	if s.slot = c.slots[text]; s.slot == 0 {
		c.program.slots++
		s.slot, c.slots[text] = c.program.slots, c.program.slots
	}
	switch {
	case limit.Exceeded(s.Mistake):
		c.AlwaysRejectf(s.at(), "%v", s.Mistake)
	case s.Mistake != nil:
		s.Mistake = c.FailWhenReachedf(s.at(), "%v", s.Mistake)
	}
	return s
}

// noteKeyUses records how often a path or a name holds $(key).
func (c *compiler) noteKeyUses(text string) {
	c.program.mostKeyUses = max(c.program.mostKeyUses, strings.Count(text, fieldpath.KeyVariable))
}

func templateOwner(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf("template %q", name)
}

func setOwner(name string) string { return fmt.Sprintf("patch set %q", name) }

// attribute sets the Owner of each problem to the template or patch set that it is in.
func (c *compiler) attribute(problems problem.List) problem.List {
	for i, p := range problems {
		if len(p.Path) < 2 || p.Owner != "" {
			continue
		}
		switch p.Path[0].Key {
		case "resources":
			problems[i].Owner = templateOwner(c.input.Resources[p.Path[1].Index].Name)
		case "patchSets":
			problems[i].Owner = setOwner(c.input.PatchSets[p.Path[1].Index].Name)
		}
	}
	return problems
}

// withoutFollowOnErrors drops the problems that are caused by a field that could not be
// decoded. If fromFieldPath is misspelt, it does not help to also hear that it is required.
func withoutFollowOnErrors(problems, undecodable problem.List) problem.List {
	if len(undecodable) == 0 {
		return problems
	}
	explained := map[string]bool{}
	for _, p := range undecodable {
		explained[p.Path.String()] = true
		explained[p.Path[:max(len(p.Path)-1, 0)].String()] = true
	}
	var kept problem.List
	for _, p := range problems {
		if !explained[p.Path.String()] {
			kept = append(kept, p)
		}
	}
	return kept
}
