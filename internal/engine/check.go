package engine

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// Check implements inputcheck.Checker. Its errors include the mistakes that fail
// a call only once they are reached.
func (f *Function) Check(input map[string]any) inputcheck.Report {
	c := f.newCompiler()
	c.compile(input)
	l := lister{seen: map[string]bool{}}
	l.Errors, l.Warnings = append(c.Rejections, c.RuntimeFailures...), c.Warnings //nolint:gocritic // The compiler is done with them.
	if c.program.patches > limit.Patches {
		return l.Report
	}
	l.Flows = c.program.flows()
	walkPatches(c.program.environmentPatches, l.addPatch)
	walkPatches(c.program.secret.patches, l.addPatch)
	for _, t := range c.program.templates {
		l.addTemplate(t)
	}
	return l.Report
}

// A lister lists the bases and field paths that schemas can vouch for.
type lister struct {
	inputcheck.Report

	seen                    map[string]bool
	owner, apiVersion, kind string         // Of the template at hand.
	items                   fieldpath.Path // Where the XR has the items of its loop, if it does.
}

func (l *lister) addTemplate(t *template) {
	l.owner, l.kind, l.items = t.owner, t.Kind, nil
	l.apiVersion, _ = t.base["apiVersion"].(string)
	if t.base != nil {
		l.Bases = append(l.Bases, inputcheck.Base{At: t.at.Field("base"), Owner: t.owner, Object: t.base})
	}
	if t.loop != nil {
		l.add(inComposite, t.loop.path, t.at.Field("forEach").Field("fromFieldPath"))
		l.items = t.loop.path
		l.addBelowItem(t.loop.keyPath, t.at.Field("forEach").Field("keyFieldPath"))
	}
	walkPatches(t.patches, l.addPatch)
	for _, d := range t.details {
		l.add(inComposed, d.path.Path, d.path.at())
	}
	for i, check := range t.checks {
		if check.Field != nil {
			l.add(inComposed, check.Field.Path, t.at.Field("readinessChecks").Index(i).Field("fieldPath"))
		}
	}
}

func (l *lister) addPatch(p *patch) {
	for _, s := range p.sources {
		l.add(p.from, s.Path, s.at())
		if p.from == inItem && len(s.Path) > 0 && s.Path[0].Key == "value" {
			l.addBelowItem(s.Path[1:], s.at())
		}
	}
	l.add(p.to, p.toPath.Path, p.toPath.at())
}

func (l *lister) addBelowItem(path fieldpath.Path, at fieldpath.Path) {
	if len(l.items) > 0 && len(path) > 0 {
		l.add(inComposite, slices.Concat(l.items, fieldpath.Path{{Wildcard: true}}, path), at)
	}
}

func (l *lister) add(in place, path fieldpath.Path, at fieldpath.Path) {
	use := inputcheck.FieldUse{At: at, Owner: l.owner, Path: path.Pattern(), Of: in.object()}
	switch {
	case len(path) == 0:
		return
	case in == inComposed && l.kind != "":
		use.APIVersion, use.Kind = l.apiVersion, l.kind
	case in != inComposite:
		return
	}
	// A set's patch is listed once for each kind that it is used on.
	if key := at.String() + " " + use.APIVersion + " " + use.Kind; !l.seen[key] {
		l.seen[key] = true
		l.Fields = append(l.Fields, use)
	}
}
