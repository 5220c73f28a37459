package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// fleetFlags are those of every command that reads files.
type fleetFlags struct {
	Files []string `arg:"" help:"YAML or JSON files, folders of them, or - for standard input." name:"file" optional:""`

	clusterFlags
	selectionFlags

	At           time.Time         `help:"The time that rollouts see, such as 2027-01-17T02:00:00Z. The default is now." placeholder:"TIME"`
	Environment  string            `help:"Use the data or EnvironmentConfigs in FILE in place of those that a Composition selects." placeholder:"FILE"`
	Function     map[string]string `help:"Run another function's steps by calling it, without TLS, at ADDRESS. Repeatable." placeholder:"NAME=ADDRESS"`
	FunctionName []string          `help:"A name that this program has as a Function, where the files do not tell. Repeatable." placeholder:"NAME"`
	SkipStep     []string          `help:"Leave out a step. Repeatable." placeholder:"NAME"`
	Timeout      time.Duration     `default:"30s" help:"How long one XR's pipeline may take."`
}

type textOrJSON struct {
	Output string `default:"text" enum:"text,json" help:"Output format: text or json." short:"o"`
}

var errNotCalled = errors.New("no step is known to call this function: give its name as a Function with --function-name")

// A session is what a command works with: the files, read and sorted, and a
// runner for them.
type session struct {
	*pipeline.Runner
	edited []*manifest.Document
	files  []manifest.File // Only if the task asks to keep them.

	client   *cluster.Client // These two are nil without --cluster.
	cluster  *cluster.Reader
	narrowed bool // Flags select only some XRs.

	notes []string // For standard error, once the progress line is gone.
}

// A task is the part that differs between the commands that read files.
type task struct {
	fleetFlags
	sources
	output string
	// edited and snapshots are paths that flags name. They are no part of the
	// fleet, even if they lie in one of its folders.
	edited, snapshots string
	// keepFiles keeps the text of the fleet's files, for a command that changes them.
	keepFiles bool

	do func(*session) (report, exitStatus, error)
}

func (p *program) perform(ctx context.Context, t task) (exitStatus, error) {
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	return p.show(p.attempt(ctx, bundle, t, p.stdin), t.output)
}

// An outcome is all that one attempt at a task has to say.
type outcome struct {
	report report // It may be nil.
	status exitStatus
	err    error
	notes  []string
}

// attempt reads the fleet and does the task. It prints nothing but progress.
func (p *program) attempt(ctx context.Context, bundle *openBundle, t task, stdin io.Reader) outcome {
	progress := terminal.StartProgress(p.stderr, "Working")
	s := &session{Runner: &pipeline.Runner{
		Resolver: &steps.Resolver{
			Dispatcher: bundle.Dispatcher,
			Names:      append(t.FunctionName, p.name),
			Skip:       t.SkipStep,
		},
		Clients:  map[string]*pipeline.Client{},
		At:       cmp.Or(t.At, time.Now()),
		Timeout:  t.Timeout,
		Progress: progress,
	}}
	defer s.disconnect()
	defer progress.Stop()
	result, status, err := s.perform(ctx, t, manifest.NewReader(stdin))
	return outcome{report: result, status: status, err: err, notes: s.notes}
}

func (p *program) show(o outcome, format string) (exitStatus, error) {
	p.printWarnings(o.notes)
	if o.report == nil {
		return o.status, o.err
	}
	status, err := p.print(o.report, format, o.status)
	return status, errors.Join(o.err, err)
}

func (s *session) perform(ctx context.Context, t task, reader *manifest.Reader) (report, exitStatus, error) {
	if t.Timeout <= 0 {
		return nil, exitUsage, errors.New("--timeout must be more than 0s")
	}
	if err := s.connect(t.Function); err != nil {
		return nil, exitUsage, err
	}
	// A read of standard input cannot be cancelled, so an interrupt leaves it behind.
	read := make(chan error, 1)
	go func() { read <- s.read(ctx, t, reader) }()
	select {
	case <-ctx.Done():
		return nil, exitFailure, ctx.Err()
	case err := <-read:
		if err != nil {
			status, err := s.addClusterErrors(exitUsage, err)
			return nil, status, err
		}
	}
	result, status, err := t.do(s)
	status, err = s.addClusterErrors(status, err)
	return result, status, err
}

func (s *session) connect(addresses map[string]string) error {
	for name, address := range addresses {
		if name == "" || address == "" {
			return errors.New("--function takes NAME=ADDRESS")
		}
		client, err := pipeline.NewClient(address)
		if err != nil {
			return fmt.Errorf("--function %s: %w", name, err)
		}
		s.Remotes, s.Clients[name] = append(s.Remotes, name), client
	}
	return nil
}

func (s *session) disconnect() {
	for _, client := range s.Clients {
		_ = client.Close() // Every call has been answered.
	}
}

func (s *session) read(ctx context.Context, t task, reader *manifest.Reader) (err error) {
	if t.Environment != "" {
		documents, err := reader.Read(t.Environment)
		if err != nil {
			return err
		}
		if s.Environment, err = envconfig.FromDocuments(documents); err != nil {
			return err
		}
	}
	if t.edited != "" {
		if s.edited, err = reader.Read(t.edited); err != nil {
			return err
		}
	}
	if t.snapshots != "" {
		reader.Exclude(t.snapshots)
	}
	if t.keepFiles {
		reader.OnFile = func(f manifest.File) { s.files = append(s.files, f) }
	}
	documents, err := reader.Read(t.Files...)
	if err != nil {
		return err
	}
	return s.buildFleet(ctx, t, documents)
}

// checkXRs returns an error if the fleet has no XRs, or has two different objects with one name.
func (s *session) checkXRs() error {
	if len(s.Fleet.XRs) == 0 {
		return cmp.Or(s.noXRs(), errors.New("the files hold no XR: give at least one, with its Composition"))
	}
	return s.Fleet.Clashes()
}

// ourXRs returns the XRs whose pipelines call this function, and adds a note about the others.
func (s *session) ourXRs() ([]*fleet.XR, error) {
	if err := s.checkXRs(); err != nil {
		return nil, err
	}
	ours, others := s.SplitXRs()
	s.noteByXR(others, func(xr *fleet.XR) []string {
		return []string{fmt.Sprintf("left out, as no step of %s calls this function", xr.Composition)}
	})
	if len(ours) == 0 {
		return nil, errNotCalled
	}
	return ours, nil
}
