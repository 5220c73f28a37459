package diff

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Move is an entry for a step's "moved" list, which would turn a deletion and an addition into a rename.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
	Step string `json:"step"`
	// LogicVersion is set if the entry works only with a later version than the XR would run.
	LogicVersion string `json:"logicVersion,omitempty"`
}

func (m Move) String() string {
	text := fmt.Sprintf("if it was renamed, keep it by adding to step %q: moved: [{from: %s, to: %s}]", m.Step, inYAML(m.From), inYAML(m.To))
	if m.LogicVersion != "" {
		text += ", which needs logicVersion: " + m.LogicVersion
	}
	return text
}

var simpleName = regexp.MustCompile(`^[\w.-]+$`)

// inYAML quotes a name if YAML would otherwise read it as something else.
func inYAML(name string) string {
	if text, _ := terminal.EncodeYAML(name); text == name+"\n" && simpleName.MatchString(name) {
		return name
	}
	return terminal.Value(name)
}

const (
	// minLikeness is reached by an added resource whose fields the deleted one had, or that keeps half of its values.
	minLikeness = 0.5
	// maxRenames bounds the work for one XR, since each suggestion costs a run of its pipeline.
	maxRenames = 50
)

// A rename is a deleted and an added resource that look alike, by their keys.
type rename struct {
	deleted, added string
	likeness       float64
	distance       int // Between the keys.
}

// likelyRenames pairs each deleted resource with the added one that is most like it.
func likelyRenames(changes []compare.Change, before, after *compare.Answer) []rename {
	var deleted, added []string
	for _, c := range changes {
		_, existed := before.Resources[c.Resource]
		_, exists := after.Resources[c.Resource]
		if existed && !exists && len(deleted) < maxRenames {
			deleted = append(deleted, c.Resource)
		} else if exists && !existed {
			added = append(added, c.Resource)
		}
	}
	var candidates []rename
	for _, from := range deleted {
		for _, to := range added {
			if likeness := compare.Likeness(before.Resources[from], after.Resources[to]); likeness >= minLikeness {
				candidates = append(candidates, rename{from, to, likeness, levenshtein.ComputeDistance(from, to)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b rename) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.distance, b.distance))
	})
	var chosen []rename
	for _, c := range candidates {
		if !slices.ContainsFunc(chosen, func(other rename) bool { return other.deleted == c.deleted || other.added == c.added }) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// moveFor returns the entry that keeps a renamed resource, or nil if there is none. It runs the pipeline with the entry,
// because only the logic knows when "moved" is allowed, and a bundle of someone's own logic may not have it at all.
func (c *comparer) moveFor(ctx context.Context, r rename, before *pipeline.Outcome, edited *fleet.XR, options pipeline.Options) *Move {
	name := wire.Read(before.Desired.GetResources()[r.deleted].GetResource()).Annotation(annotation.Template)
	move := Move{From: cmp.Or(name, r.deleted), To: r.added}
	if before.Secrets.Key(move.From) != move.From {
		return nil // The name holds a secret.
	}
	versions := []string{""}
	for _, version := range c.runner.Versions() {
		versions = append(versions, version.Name)
	}
	for _, version := range versions {
		for _, step := range c.runner.Steps(edited.Composition, steps.Ours) {
			moved, _ := step.InputField("moved").Decode().([]any)
			moved = append(moved, map[string]any{"from": move.From, "to": move.To})
			options.Version = cmp.Or(version, options.Version)
			outcome := c.runner.Run(ctx, c.withInputField(edited, step, moved, "moved"), options)
			desired := outcome.Desired.GetResources()
			if outcome.Err == nil && !isBlocked(outcome) && desired[r.deleted] != nil && desired[r.added] == nil {
				move.Step, move.LogicVersion = step.Name, version
				return &move
			}
		}
	}
	return nil
}
