package control

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// parallelWrites is how many XRs are patched at once.
const parallelWrites = 8

// A Plan is what a command will change, and what it cannot.
type Plan struct {
	Context     string     `json:"context,omitempty"`
	Composition string     `json:"composition"`
	Changes     []*Change  `json:"changes"`
	Obstacles   []Obstacle `json:"obstacles"`
	Warnings    []string   `json:"warnings,omitempty"`

	nothingToDo string                  // What to say if there are no changes.
	targets     map[string]edition.Name // What an abort has undone, by step.
}

func (r *Rollout) newPlan(nothingToDo string) *Plan {
	return &Plan{Composition: r.name, Changes: []*Change{}, Obstacles: []Obstacle{}, nothingToDo: nothingToDo, targets: map[string]edition.Name{}}
}

// An Action is a kind of change.
type Action string

// The actions, in the order in which they are done.
const (
	Pause      Action = "Pause"
	SetStart   Action = "SetStart" // It says on which edition new XRs start.
	Pin        Action = "Pin"
	Unpin      Action = "Unpin"
	Unpause    Action = "Unpause"
	ClearStart Action = "ClearStart"
)

// An Object names an XR or a revision.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func objectOf(d *manifest.Document) Object { return Object{d.APIVersion, d.Kind, d.Namespace, d.Name} }

func (o Object) String() string { return o.Kind + " " + path.Join(o.Namespace, o.Name) }

// A Change is one write.
type Change struct {
	Action Action `json:"action"`
	Object
	Edition string `json:"edition,omitempty"` // Of a pin, which may also name a revision, or of new XRs.
	Done    bool   `json:"done"`
	Error   string `json:"error,omitempty"`

	document          *manifest.Document
	annotation, value string // For SetStart and ClearStart.
}

func newChange(action Action, d *manifest.Document, name string) *Change {
	return &Change{Action: action, Object: objectOf(d), Edition: name, document: d}
}

func (p *Plan) add(action Action, d *manifest.Document, name string) *Change {
	p.Changes = append(p.Changes, newChange(action, d, name))
	return p.Changes[len(p.Changes)-1]
}

// An Obstacle is an XR that the command cannot help.
type Obstacle struct {
	Object
	Why string `json:"why"`
	// Fix is a command that frees the XR, or else what to do.
	Fix string `json:"fix"`
	// Unhealthy is also set if the XR's pipeline fails.
	Unhealthy bool `json:"unhealthy"`
}

// Check returns an error if an Unhealthy XR remains that the plan does not help.
func (p *Plan) Check() error {
	if left := slices.DeleteFunc(slices.Clone(p.Obstacles), func(o Obstacle) bool { return !o.Unhealthy }); len(left) > 0 {
		return fmt.Errorf("%s will not go back", terminal.Count(len(left), "Unhealthy XR"))
	}
	return nil
}

// Has reports whether the plan has a change of some kind.
func (p *Plan) Has(action Action) bool {
	return slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Action == action })
}

// Apply makes the changes. If one fails, it still tries the others of that action, but none of a later action.
func (p *Plan) Apply(ctx context.Context, client *cluster.Client) error {
	for _, action := range []Action{Pause, SetStart, Pin, Unpin, Unpause, ClearStart} {
		var workers errgroup.Group
		workers.SetLimit(parallelWrites)
		for _, c := range p.Changes {
			if c.Action == action {
				workers.Go(func() error { return c.apply(ctx, client) })
			}
		}
		if workers.Wait() != nil {
			return errors.New("not all changes were made: once the cause is fixed, run the command again")
		}
	}
	return nil
}

func (c *Change) apply(ctx context.Context, client *cluster.Client) (err error) {
	switch c.Action {
	case Pause:
		err = client.SetLabel(ctx, c.document, annotation.Paused, new("true"))
	case Unpause:
		err = client.SetLabel(ctx, c.document, annotation.Paused, nil)
	case SetStart:
		err = client.SetAnnotation(ctx, c.document, c.annotation, &c.value)
	case ClearStart:
		err = client.SetAnnotation(ctx, c.document, c.annotation, nil)
	case Pin:
		err = client.Pin(ctx, c.document, c.Edition)
	case Unpin:
		err = client.Pin(ctx, c.document, "")
	}
	if c.Done = err == nil; err != nil {
		c.Error = err.Error()
	}
	return err
}

// Print says what has been done, and what would be.
func (p *Plan) Print(out *terminal.Printer) {
	title := "Composition " + p.Composition
	if p.Context != "" {
		title += " in the context " + p.Context
	}
	out.Styledf(terminal.Bold, "%s", title)
	if len(p.Changes) == 0 {
		out.Linef("  %s", p.nothingToDo)
	}
	for _, c := range p.Changes {
		todo, done := c.words()
		switch {
		case c.Error != "":
			out.Styledf(terminal.Red, "  Could not %s: %s", todo, c.Error)
		case c.Done:
			out.Linef("  %s", done)
		default:
			out.Linef("  Would %s", todo)
		}
	}
	if len(p.Obstacles) > 0 {
		out.Heading("Not going back")
	}
	for _, o := range p.Obstacles {
		style := terminal.Yellow
		if o.Unhealthy {
			style = terminal.Red
		}
		out.Styledf(style, "  %s: %s", o.Object, o.Why)
		out.Linef("    %s", o.Fix)
	}
	if len(p.Warnings) > 0 {
		out.Heading("Warnings")
	}
	for _, warning := range p.Warnings {
		out.Styledf(terminal.Yellow, "  %s", warning)
	}
}

func (c *Change) words() (todo, done string) {
	verb, past, rest := "", "", ""
	switch c.Action {
	case Pause:
		verb, past, rest = "pause", "Paused", "the rollout, with a label on "+c.String()
	case Unpause:
		verb, past, rest = "remove", "Removed", "the pause label from "+c.String()
	case SetStart:
		verb, past, rest = "make", "Made", "new XRs start on "+c.Edition
	case ClearStart:
		verb, past, rest = "remove", "Removed", "the annotation that made new XRs start on "+c.Edition
	case Pin:
		verb, past, rest = "pin", "Pinned", fmt.Sprintf("%s to %s", c.Object, c.Edition)
	case Unpin:
		verb, past, rest = "remove", "Removed", fmt.Sprintf("the pin to %s from %s", c.Edition, c.Object)
	}
	return verb + " " + rest, past + " " + rest
}
