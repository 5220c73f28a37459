package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// fleetFlags are those of every command that reads files.
type fleetFlags struct {
	Files     []string `arg:"" help:"YAML or JSON files, folders of them, or - for standard input." name:"file" optional:""`
	Filenames []string `help:"A file or folder, as in kubectl. Repeatable." name:"filename" placeholder:"FILE" sep:"none" short:"f"`

	clusterFlags
	selectionFlags
	runFlags
}

// runFlags say who runs each step, and how.
type runFlags struct {
	At           instant           `help:"The time that rollouts see, such as 2027-01-17 or 2027-01-17T02:00:00Z. The default is now." placeholder:"TIME"`
	Environment  string            `help:"Use the data or EnvironmentConfigs in FILE in place of those that a Composition selects." placeholder:"FILE"`
	Exclude      []string          `help:"Leave out the paths that match GLOB, relative to the working folder. Repeatable." placeholder:"GLOB" sep:"none"`
	Function     map[string]string `help:"Run another function's steps by calling it, without TLS, at ADDRESS. Give the path of an executable to have it started. Repeatable." placeholder:"NAME=ADDRESS"`
	Functions    string            `help:"Call the Development targets in FILE, a functions.yaml, for steps that cannot be run here." placeholder:"FILE"`
	FunctionName []string          `help:"A name that this program has as a Function, where the files do not tell. Repeatable." placeholder:"NAME"`
	SkipStep     []string          `help:"Leave out a step. Repeatable." placeholder:"NAME"`
	Timeout      time.Duration     `default:"30s" help:"How long one XR's pipeline may take."`
}

// AfterApply is called by kong. From then on, Files has all of the files.
func (f *fleetFlags) AfterApply() error {
	f.Files, f.Filenames = append(f.Files, f.Filenames...), nil
	if f.AllNamespaces {
		f.Namespace = ""
	}
	return nil
}

// An instant is a time in RFC 3339. It is in UTC if it has no zone, and may leave out the seconds or the whole time of day.
type instant struct{ time.Time }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *instant) UnmarshalText(text []byte) (err error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if i.Time, err = time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is neither a date such as 2027-01-17 nor a time such as 2027-01-17T02:00:00Z", text)
}

type textOrJSON struct {
	Output string `default:"text" enum:"text,json" help:"Output format: text or json." short:"o"`
}

var errNotCalled = errors.New("no step is known to call this function: give its name as a Function with --function-name")

// A session is what a command works with: the fleet, and a runner for it.
type session struct {
	*pipeline.Runner
	edited []*manifest.Document
	// notRendered lists the files of an edit that differ from today's, and that only another tool can turn into objects.
	notRendered []string
	files       []manifest.File // Only if the task asks to keep them.

	client    *cluster.Client // These two are nil without --cluster.
	cluster   *cluster.Reader
	selection fleet.Selection

	clientsMu sync.Mutex // After an interrupt, the files may still be being read while the clients are closed.

	debug bool
	log   logging.Logger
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
	// state has the paths of a whole new state of the files. The same goes for them.
	state []string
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
	collectGarbageSooner()
	progress := terminal.StartProgress(p.stderr, "Working")
	s := p.newSession(bundle, t.runFlags, progress)
	defer s.disconnect()
	defer progress.Stop()
	result, status, err := s.perform(ctx, t, manifest.NewReader(stdin))
	return outcome{report: result, status: status, err: err, notes: s.notes}
}

func (p *program) newSession(bundle *openBundle, flags runFlags, progress pipeline.Progress) *session {
	return &session{Runner: &pipeline.Runner{
		Resolver: &steps.Resolver{
			Dispatcher: bundle.Dispatcher,
			Bundles:    bundle.bundles,
			Names:      append(flags.FunctionName, p.name),
			Skip:       flags.SkipStep,
		},
		Clients:  map[string]*pipeline.Client{},
		At:       cmp.Or(flags.At.Time, time.Now()),
		Timeout:  flags.Timeout,
		Progress: progress,
	}, debug: p.bundleFlags.Debug, log: bundle.log}
}

// collectGarbageSooner lets the heap grow by three quarters between collections, where Go's default lets it double. A fleet
// is mostly bytes with no pointers in them, so a collection costs little.
func collectGarbageSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(75)
	}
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

// checkXRs returns an error if the fleet has no XRs.
func (s *session) checkXRs() error {
	if len(s.Fleet.XRs) > 0 {
		return nil
	}
	if err := s.noXRs(); err != nil {
		return err
	}
	if inventory := s.Fleet.Inventory(); inventory != "" {
		return fmt.Errorf("the files hold no XR or claim, only these documents: %s. Give an XR with its Composition, "+
			"or a claim with its XRD too", inventory)
	}
	if len(s.edited) > 0 {
		return errors.New("the files hold no XR, apart from any that --to-composition names: those are read only as the edit")
	}
	return errors.New("the files hold no XR, nor any other document: a folder is searched for .yaml, .yml and .json files")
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
