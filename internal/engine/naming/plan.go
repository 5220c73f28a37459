// Package naming maps the names of templates to the keys that Crossplane knows
// their resources by. A key must never change, because Crossplane would delete
// the resource and create a new one. When a template is renamed, its resource
// keeps the key and carries the new name in an annotation.
//
// A Plan holds the names and moves of one input. For each request, Plan.Resolve
// gives an Index, which templates claim their names from. Afterwards,
// Index.Recover looks for resources that no template claimed, but that the input
// knows by an earlier or later name.
package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"iter"
	"maps"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

const anonymousPrefix = "resource-"

// A Template holds what this package needs to know about a template of the input.
type Template struct {
	Name    string // For an anonymous template, its key.
	Digest  string
	Kind    string // The kind of its base, or empty if it has no base.
	IsLoop  bool
	Unnamed bool
}

// Describe returns the Template at an index. Raw is the template as written.
func Describe(index int, in *v1beta1.Template, raw map[string]any) Template {
	t := Template{Name: in.Name, Digest: digest(raw), IsLoop: in.ForEach != nil, Unnamed: in.Name == ""}
	t.Kind, _ = in.Base["kind"].(string)
	if t.Unnamed {
		t.Name = anonymousPrefix + strconv.Itoa(index)
	}
	return t
}

// digest identifies an anonymous template. It is stored on resources, so its formula must never change.
func digest(raw map[string]any) string {
	raw = maps.Clone(raw)
	delete(raw, "name")
	text, _ := json.Marshal(raw) // It was decoded from JSON values.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// ItemName returns the name of a loop's resource.
func ItemName(loop, key string) string { return loop + "-" + key }

// IsItemName reports whether the loop could give a resource this name.
func IsItemName(loop, name string) bool { return strings.HasPrefix(name, loop+"-") }

func anonymousIndex(key string) (int, bool) {
	digits, ok := strings.CutPrefix(key, anonymousPrefix)
	if !ok {
		return 0, false
	}
	i, err := strconv.Atoi(digits)
	return i, err == nil && i >= 0 && strconv.Itoa(i) == digits
}

// A Plan holds the names in one input. It is immutable.
type Plan struct {
	templates []Template
	anonymous bool
	composes  bool            // Some template has a base.
	single    map[string]bool // The names of templates that are not loops. True if one with that name has a base.
	loops     map[string]bool
	lengths   map[int]bool // Of the names of loops, and of those that are moved.

	moves   map[string]string   // From an old name to the end of its chain of moves.
	sources map[string][]string // The reverse of moves.
	// becameItem holds the names that are moved to an item of a loop of the same
	// name, as subnet is to subnet-a when a template becomes a loop.
	becameItem map[string]bool
}

// NewPlan checks the templates' names and the moves.
func NewPlan(templates []Template, moves []v1beta1.Move, problems *problem.Collector) *Plan {
	p := &Plan{
		templates: templates, single: map[string]bool{}, loops: map[string]bool{}, lengths: map[int]bool{},
		moves: map[string]string{}, sources: map[string][]string{}, becameItem: map[string]bool{},
	}
	p.anonymous = len(templates) > 0 && templates[0].Unnamed
	for i, t := range templates {
		at := fieldpath.At("resources").Index(i)
		switch {
		case t.Unnamed != p.anonymous:
			problems.AlwaysRejectf(at, "either all templates have a name or none has, and this one differs from the first")
		case t.Unnamed && t.IsLoop:
			problems.AlwaysRejectf(at, "a template with forEach needs a name")
		case t.Unnamed && t.Kind == "":
			problems.AlwaysRejectf(at, "a template with no name needs a base")
		}
		p.composes = p.composes || t.Kind != ""
		if t.IsLoop {
			p.loops[t.Name], p.lengths[len(t.Name)] = true, true
		} else {
			p.single[t.Name] = p.single[t.Name] || t.Kind != ""
		}
	}
	p.addMoves(moves, problems)
	return p
}

func (p *Plan) addMoves(moves []v1beta1.Move, problems *problem.Collector) {
	top := fieldpath.At("moved")
	if p.anonymous && len(moves) > 0 {
		problems.AlwaysRejectf(top, "moved needs templates with names")
		return
	}
	for i, m := range moves {
		_, isTemplate := p.single[m.From]
		switch at := top.Index(i); {
		case m.From == "" || m.To == "":
			problems.AlwaysRejectf(at, "from and to are required")
		case isTemplate:
			problems.AlwaysRejectf(at.Field("from"), "%q is still a template", m.From)
		case p.moves[m.From] != "":
			problems.AlwaysRejectf(at.Field("from"), "%q is moved twice", m.From)
		default:
			p.moves[m.From], p.becameItem[m.From] = m.To, IsItemName(m.From, m.To)
			p.lengths[len(m.From)] = true
		}
	}
	for i, m := range moves {
		if p.moves[m.From] == "" {
			continue
		}
		switch end, ok := p.follow(m.From); {
		case !ok:
			problems.AlwaysRejectf(top.Index(i), "the moves from %q go round in a circle", m.From)
			return
		case !p.wants(end):
			problems.AlwaysRejectf(top.Index(i).Field("to"), "%q is neither a template nor an item of a loop", end)
		default:
			p.sources[end] = append(p.sources[end], m.From)
		}
	}
}

// follow finds the end of a chain, and points each move on the way straight at it.
func (p *Plan) follow(from string) (end string, ok bool) {
	var chain []string
	for end = from; p.moves[end] != ""; end = p.moves[end] {
		if chain = append(chain, end); len(chain) > len(p.moves) {
			return "", false
		}
	}
	for _, name := range chain {
		p.moves[name] = end
	}
	return end, true
}

func (p *Plan) moved(name string) string {
	if to, ok := p.moves[name]; ok {
		return to
	}
	return name
}

// wants reports whether a template has this name, or an item of a loop may have it.
func (p *Plan) wants(name string) bool {
	_, isSingle := p.single[name]
	return isSingle || p.loopOf(name) != ""
}

// loopOf returns the loop that may have an item of this name, or "". Of the loops
// subnet and subnet-private, the name subnet-private-a belongs to the second.
func (p *Plan) loopOf(name string) string {
	loop := ""
	for prefix := range p.prefixes(name) {
		if p.loops[prefix] {
			loop = prefix
		}
	}
	return loop
}

// prefixes yields each part of name that ends before a hyphen, the shortest first. It skips those that are not as
// long as any loop or moved name, because looking up every part of a long name would take quadratic time.
func (p *Plan) prefixes(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '-' && p.lengths[i] && !yield(name[:i]) {
				return
			}
		}
	}
}

// IsItemOfAny reports whether one of the given loops of the plan could give a resource this name.
func (p *Plan) IsItemOfAny(loops map[string]bool, name string) bool {
	for prefix := range p.prefixes(name) {
		if loops[prefix] {
			return true
		}
	}
	return false
}
