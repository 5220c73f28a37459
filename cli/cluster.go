package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// clusterFlags say which cluster to use.
type clusterFlags struct {
	Cluster    bool     `help:"Read the kubeconfig's cluster, in place of files or beside them."`
	Kubeconfig string   `help:"The kubeconfig. The default is as in kubectl." placeholder:"FILE"`
	Contexts   []string `help:"The kubeconfig's context. Only status takes several." name:"context" placeholder:"NAME" sep:"none"`
}

// selectionFlags narrow a command to some XRs.
type selectionFlags struct {
	Namespace     string   `help:"Only the XRs in this namespace, or whose claims are. The default is all." placeholder:"NAME" short:"n"`
	AllNamespaces bool     `help:"All namespaces, as in kubectl. That is the default, and it overrides -n." short:"A"`
	Selector      string   `help:"Only the XRs whose labels match, as in kubectl." placeholder:"SELECTOR" short:"l"`
	XRs           []string `help:"Only the XR or claim NAME, NAMESPACE/NAME or KIND/NAME. Repeatable." name:"xr" placeholder:"NAME"`
}

// sources say where a task's fleet comes from, beyond its flags.
type sources struct {
	// scope is how much of the cluster to read. It is everything, unless hasScope is set.
	scope    cluster.Scope
	hasScope bool
	// composition narrows the task to the XRs of one Composition.
	composition string
	// isOneOfSeveral is set if other clusters are read too, which may have the XRs that flags name.
	isOneOfSeveral bool
	// readsAllXRs leaves it to the task to apply -n, -l and --xr.
	readsAllXRs bool
}

func reading(scope cluster.Scope) sources { return sources{scope: scope, hasScope: true} }

// forLint takes only schemas from the cluster if there are files to check. Otherwise it checks the cluster's Compositions.
func (f fleetFlags) forLint() sources {
	if len(f.Files) > 0 {
		return reading(cluster.Schemas)
	}
	return reading(cluster.XRs)
}

func (t task) checkSources() error {
	switch {
	case !t.Cluster && (t.Kubeconfig != "" || len(t.Contexts) > 0):
		return errors.New("--kubeconfig and --context need --cluster")
	case !t.Cluster && len(t.Files) == 0:
		return errors.New("give some files, or --cluster")
	case len(t.Contexts) > 1:
		return errors.New("only status takes several --context flags")
	case slices.Contains(t.Contexts, ""):
		return errors.New("--context needs a name") // An unset variable in a script must not lead to the current context.
	}
	return nil
}

func (t task) selection() (fleet.Selection, error) {
	selection := fleet.Selection{Namespace: t.Namespace, Names: t.XRs, Composition: t.composition}
	if t.Selector != "" {
		var err error
		if selection.Labels, err = labels.Parse(t.Selector); err != nil {
			return selection, fmt.Errorf("--selector: %w", err)
		}
	}
	return selection, nil
}

// buildFleet makes the session's fleet from the files and, under --cluster, from the cluster. Then it narrows that.
func (s *session) buildFleet(ctx context.Context, t task, files []*manifest.Document) error {
	selection, err := t.selection()
	if err := errors.Join(err, t.checkSources()); err != nil {
		return err
	}
	s.selection = selection
	if t.readsAllXRs {
		selection = fleet.Selection{Composition: t.composition}
	}
	if t.Cluster {
		s.Fleet, err = s.readCluster(ctx, t, files, selection)
	} else {
		s.Fleet, err = fleet.New(files)
	}
	if err != nil {
		return err
	}
	s.Fleet.Select(selection)
	if t.hasScope && t.scope == cluster.Schemas {
		return nil
	}
	return s.checkSelection(s.selection, t.isOneOfSeveral)
}

func (s *session) readCluster(ctx context.Context, t task, files []*manifest.Document, selection fleet.Selection) (*fleet.Fleet, error) {
	name, scope := "", cluster.Everything
	if len(t.Contexts) > 0 {
		name = t.Contexts[0]
	}
	if t.hasScope {
		scope = t.scope
	}
	var err error
	if s.client, err = cluster.Connect(ctx, t.Kubeconfig, name); err != nil {
		return nil, err
	}
	s.cluster = s.client.NewReader(ctx, s.Progress)
	return s.cluster.Fleet(files, selection, scope)
}

var (
	errNoMatch         = errors.New("no XR matches")
	errNoMatchForFlags = fmt.Errorf("%w the flags", errNoMatch)
)

// checkSelection refuses a flag that selects nothing. A misspelt name must not look like a fleet in which all is well.
func (s *session) checkSelection(selection fleet.Selection, isOneOfSeveral bool) error {
	for _, name := range selection.Names {
		if !slices.ContainsFunc(s.Fleet.XRs, func(xr *fleet.XR) bool { return fleet.HasName(xr.Document, name) }) {
			if !isOneOfSeveral {
				return fmt.Errorf("%w --xr %s", errNoMatch, name)
			}
			s.notes = append(s.notes, fmt.Sprintf("%v --xr %s", errNoMatch, name))
		}
	}
	isNamed := func(c *fleet.Composition) bool { return c.CompositionName() == selection.Composition }
	if selection.Composition != "" && !slices.ContainsFunc(slices.Concat(s.Fleet.Compositions, s.Fleet.Revisions), isNamed) {
		return fmt.Errorf("there is no Composition %q", selection.Composition)
	}
	return nil
}

// noXRs explains an empty fleet that does not come from files alone. Otherwise it returns nil.
func (s *session) noXRs() error {
	switch {
	case len(s.Fleet.XRs) > 0:
		return nil
	case !s.selection.IsAll():
		return errNoMatchForFlags
	case s.cluster != nil:
		return errors.New("no XR was found in the cluster")
	}
	return nil
}

// addClusterErrors fails a command whose result is incomplete, because something could not be read from the cluster. A kind of
// XR whose Compositions never call this function gets only a warning.
func (s *session) addClusterErrors(status exitStatus, err error) (exitStatus, error) {
	if s.cluster == nil || s.Fleet == nil {
		return status, err
	}
	errs := s.cluster.Problems()
	s.notes = append(s.notes, s.cluster.Notes()...)
	for _, kind := range s.cluster.Unlisted() {
		isOurs := func(c *fleet.Composition) bool {
			return c.XRKind == kind.Kind && manifest.Group(c.XRAPIVersion) == kind.Group && len(s.Steps(c, steps.Ours)) > 0
		}
		if len(s.edited) > 0 || slices.ContainsFunc(slices.Concat(s.Fleet.Compositions, s.Fleet.Revisions), isOurs) {
			errs = append(errs, kind.Err)
		} else {
			s.notes = append(s.notes, kind.Err.Error())
		}
	}
	if len(errs) > 0 && status != exitUsage {
		status = exitFailure
	}
	if len(errs) > 0 && errors.Is(err, errNoMatch) {
		err = nil // They may be among those that could not be listed.
	}
	return status, errors.Join(append(errs, err)...)
}
