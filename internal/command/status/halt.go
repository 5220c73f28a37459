package status

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A Regression is an XR that has regressed, and has not recovered.
type Regression struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	Editions  []string  `json:"editions"`
	Since     time.Time `json:"since"`
	// Label is set if only a label says so. The XR is then not in the report, or someone else has set the label.
	Label *Label `json:"label,omitempty"`
}

// A Label says which object has the label of a regressed XR.
type Label struct {
	Object string `json:"object"`
	Owner  string `json:"owner,omitempty"` // The XR that composes the object, or else its controller.
}

// regressions are those of one Composition, by the XR's name in its record.
type regressions map[string]*Regression

func (all regressions) add(r *record.Record, label *Label) {
	for _, stay := range r.Stays() {
		if !stay.HasRegressed() {
			continue
		}
		if all[r.XR] == nil {
			kind, rest, _ := strings.Cut(r.XR, "/")
			namespace, name, _ := strings.Cut(rest, "/")
			all[r.XR] = &Regression{Kind: kind, Namespace: namespace, Name: name, Since: stay.RegressedAt, Label: label}
		}
		found := all[r.XR]
		found.Editions = slices.Compact(slices.Sorted(slices.Values(append(found.Editions, string(stay.Name)))))
		found.Since = slices.MinFunc([]time.Time{found.Since, stay.RegressedAt}, time.Time.Compare)
	}
}

// addHalts looks for regressions itself, because the dispatcher does that only for an XR that is about to move.
func (r *Report) addHalts() error {
	byComposition := map[string][]Row{}
	for _, row := range r.XRs {
		if row.goal.plan != nil {
			byComposition[row.Composition] = append(byComposition[row.Composition], row)
		}
	}
	found := map[string][]*Regression{}
	for name, rows := range byComposition {
		all, err := findRegressions(name, rows)
		if err != nil {
			return fmt.Errorf("cannot look for regressed XRs: %w", err)
		}
		for _, id := range slices.Sorted(maps.Keys(all)) {
			found[name] = append(found[name], all[id])
		}
	}
	for i := range r.Compositions {
		if s := &r.Compositions[i]; s.plan != nil {
			s.Regressed, s.MaxUnhealthy = found[s.Composition], s.plan.MaxUnhealthy()
			s.Halted = len(s.Regressed) > s.MaxUnhealthy
		}
	}
	return nil
}

func findRegressions(composition string, rows []Row) (regressions, error) {
	all, owners := regressions{}, map[*manifest.Document]Row{}
	var types []composite.Type
	for _, row := range rows {
		if !row.isExcluded && !row.xr.IsBeingDeleted() {
			all.add(&row.decision.Record, nil)
		}
		for _, d := range row.xr.Resources {
			if t := (composite.Type{APIVersion: d.APIVersion, Kind: d.Kind}); !slices.Contains(types, t) {
				types = append(types, t)
			}
			if d.Label(annotation.Regressed) != "" {
				owners[d] = row
			}
		}
	}
	slices.SortFunc(types, func(a, b composite.Type) int { return cmp.Compare(a.Kind+a.APIVersion, b.Kind+b.APIVersion) })
	objects := rows[0].xr.Lookup(func(string) {})
	for _, t := range types {
		for _, d := range objects.List(t.APIVersion, t.Kind, "", map[string]string{annotation.Regressed: composition}) {
			for _, r := range record.On(d.At()) {
				if known := all[r.XR]; r.Composition == composition && !d.At().IsBeingDeleted() && (known == nil || known.Label != nil) {
					all.add(r, labelOn(d, owners[d]))
				}
			}
		}
	}
	return all, objects.Err
}

// labelOn is given the row of the XR that composes an object, which may be zero. If there is an owner, the object's name is
// left out, as it may be made from a secret of that owner's.
func labelOn(d *manifest.Document, owner Row) *Label {
	label := &Label{Object: "a resource of kind " + d.Kind}
	if d.Namespace != "" {
		label.Object += " in the namespace " + d.Namespace
	}
	for ref := range d.At("metadata", "ownerReferences").Items() {
		if ref.At("controller").Decode() == true {
			label.Owner = ref.At("kind").Text() + " " + path.Join(d.Namespace, ref.At("name").Text())
		}
	}
	if owner.xr != nil {
		label.Owner = owner.Kind + " " + path.Join(owner.Namespace, owner.Name)
	}
	if label.Owner == "" {
		label.Object = d.Kind + " " + path.Join(d.Namespace, d.Name)
	}
	return label
}

func (r *Report) printHalts(p *terminal.Printer) {
	printed := map[[2]string]bool{}
	for _, s := range r.Compositions {
		id := [2]string{s.Context, s.Composition}
		if len(s.Regressed) == 0 || printed[id] {
			continue
		}
		if printed[id] = true; len(printed) == 1 {
			p.Heading("Regressed")
		}
		verdict := "goes on"
		if s.Halted {
			verdict = "is halted"
		}
		p.Styledf(terminal.Red, "  %s %s: %s regressed, and the rollout allows %d",
			s.title(), verdict, terminal.Count(len(s.Regressed), "XR"), s.MaxUnhealthy)
		for _, regression := range s.Regressed {
			p.Linef("    %s", regression)
		}
		if s.Halted {
			s.printEndOfHalt(p)
		}
	}
}

func (s Summary) printEndOfHalt(p *terminal.Printer) {
	who := "each of them is"
	if s.MaxUnhealthy > 0 {
		who = fmt.Sprintf("all but %d of them are", s.MaxUnhealthy)
	}
	p.Linef("    The halt ends once %s Healthy on that edition, or on a fix or a revert, which canaries still take.", who)
	p.Linef("    Until then, abort %s takes XRs back. If the edit is not the cause, list them in rollout.exclude.", s.Composition)
	if slices.ContainsFunc(s.Regressed, func(r *Regression) bool { return r.Label != nil }) {
		p.Linef("    If a label %s was set by hand, remove it.", annotation.Regressed)
	}
}

func (r *Regression) String() string {
	text := fmt.Sprintf("%s on %s, since %s", path.Join(r.Namespace, r.Name), strings.Join(r.Editions, " and "), instant(r.Since))
	switch {
	case r.Label == nil:
		return text
	case r.Label.Owner == "":
		return text + ", by the label on " + r.Label.Object
	}
	return text + ", by the label on " + r.Label.Object + ", which belongs to " + r.Label.Owner
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
