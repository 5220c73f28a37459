package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/offline/bundle"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/server/executable"
)

// bundleFlags choose the versions to run. The server and the commands share them.
type bundleFlags struct {
	Debug          bool     `help:"Emit debug logs in addition to info logs." short:"d"`
	Bundles        []string `help:"Run the releases that a Bundle lists, in place of the built-in versions. The commands take one for each function." name:"bundle" placeholder:"FILE" sep:"none"`
	VersionsDir    string   `env:"VERSIONS_DIR" help:"Run each executable in DIR as the version of its name, in place of the built-in versions." placeholder:"DIR"`
	DefaultVersion string   `help:"With --versions-dir, the version for XRs whose Composition chooses none." placeholder:"VERSION"`
}

// readBundles also checks that the flags go together.
func (f bundleFlags) readBundles() ([]*bundle.Bundle, error) {
	switch {
	case f.VersionsDir != "" && len(f.Bundles) > 0:
		return nil, errors.New("give a Bundle or --versions-dir, but not both: $VERSIONS_DIR sets that flag too")
	case f.DefaultVersion != "" && len(f.Bundles) > 0:
		return nil, errors.New("--default-version needs --versions-dir: a Bundle has spec.defaultVersion")
	case f.DefaultVersion != "" && f.VersionsDir == "":
		return nil, errors.New("--default-version needs --versions-dir: the default of the built-in versions is fixed")
	}
	var bundles []*bundle.Bundle
	for _, file := range f.Bundles {
		b, err := bundle.Read(file)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(bundles, func(other *bundle.Bundle) bool { return other.Name == b.Name }); i >= 0 {
			return nil, fmt.Errorf("%s and %s are both Bundles of the Function %s", bundles[i].File, file, b.Name)
		}
		bundles = append(bundles, b)
	}
	return bundles, nil
}

// An openBundle is a dispatcher, and any executables that it runs as versions.
type openBundle struct {
	*dispatch.Dispatcher

	// bundles is set under --bundle. Dispatcher is then that of the only Bundle, or else that of this program's own logic.
	bundles steps.Bundles

	program     *program
	log         logging.Logger
	executables []executable.Executable
	sets        []*executable.Set
	stopPulling context.CancelFunc
}

func (p *program) open(settings Settings) (*openBundle, error) {
	pulling, stopPulling := context.WithCancel(context.Background())
	o := &openBundle{program: p, log: settings.Log, stopPulling: stopPulling}
	if err := o.addDispatchers(pulling, settings); err != nil {
		o.close()
		return nil, err
	}
	return o, nil
}

func (o *openBundle) addDispatchers(pulling context.Context, settings Settings) error {
	flags := o.program.bundleFlags
	bundles, err := flags.readBundles()
	if err != nil {
		return err
	}
	if flags.VersionsDir != "" {
		found, err := executable.Find(flags.VersionsDir, settings.Log)
		if err == nil {
			o.Dispatcher, err = o.dispatcherOf(found, flags.DefaultVersion, settings)
		}
		return err
	}
	if o.Dispatcher, err = o.program.bundle(settings); err != nil || len(bundles) == 0 {
		return err
	}
	o.bundles = steps.Bundles{ByFunction: map[string]*dispatch.Dispatcher{}, BuiltIn: o.Dispatcher}
	for _, b := range bundles {
		d, err := o.dispatcherOf(executablesOf(pulling, b), b.Spec.DefaultVersion, settings)
		if err != nil {
			return err
		}
		if o.bundles.ByFunction[b.Name] = d; len(bundles) == 1 {
			o.Dispatcher = d
		}
	}
	return nil
}

func (o *openBundle) dispatcherOf(executables []executable.Executable, byDefault string, settings Settings) (*dispatch.Dispatcher, error) {
	set, err := executable.Open(executables, settings.Log)
	if err != nil {
		return nil, err
	}
	o.sets, o.executables = append(o.sets, set), append(o.executables, executables...)
	return dispatch.New(set.Versions(), dispatch.WithDefault(byDefault), dispatch.WithLogger(settings.Log), dispatch.WithTTL(settings.TTL))
}

// executablesOf pulls no image until its version is needed.
func executablesOf(pulling context.Context, b *bundle.Bundle) (executables []executable.Executable) {
	for _, v := range b.Spec.Versions {
		executables = append(executables, executable.Executable{
			Name:    v.Name,
			Summary: "From " + cmp.Or(v.Image, strings.Join(b.FilesOf(v), " or ")) + ".",
			Command: sync.OnceValues(func() (executable.Command, error) {
				local, err := b.Local(pulling, v)
				command := executable.Command{Path: local.Path, Args: local.Args}
				for _, name := range slices.Sorted(maps.Keys(local.Env)) {
					command.Env = append(command.Env, name+"="+local.Env[name])
				}
				return command, err
			}),
		})
	}
	return executables
}

// fetchAll gets every executable now, so that a server does not start without one.
func (o *openBundle) fetchAll(ctx context.Context) error {
	defer context.AfterFunc(ctx, o.stopPulling)()
	for _, e := range o.executables {
		if _, err := e.Command(); err != nil {
			return fmt.Errorf("version %s: %w", e.Name, err)
		}
	}
	return nil
}

func (o *openBundle) close() {
	o.stopPulling()
	for _, set := range o.sets {
		if err := set.Close(); err != nil {
			o.program.printWarnings([]string{err.Error()})
		}
	}
}

// openForCommand opens the bundle with logging off, unless --debug is given.
func (p *program) openForCommand() (*openBundle, error) {
	settings := Settings{Log: logging.NewNopLogger(), TTL: response.DefaultTTL}
	if p.bundleFlags.Debug {
		var err error
		if settings.Log, err = logging.NewLogger(true); err != nil {
			return nil, err
		}
	}
	return p.open(settings)
}

// checkVersion also accepts a version that only one of several functions has.
func (s *session) checkVersion(flag, version string) error {
	if s.Bundles.BuiltIn == nil || version == "" {
		return checkVersion(s.Dispatcher, flag, version)
	}
	var names []string
	for _, v := range s.Versions() {
		names = append(names, v.Name)
	}
	if !slices.Contains(names, version) {
		return fmt.Errorf("%s: no function has the version %q: they have %s", flag, version, strings.Join(names, ", "))
	}
	return nil
}

// checkVersion returns an error if a flag names a version that is not in the build.
func checkVersion(d *dispatch.Dispatcher, flag, version string) error {
	if err := d.Bundle().CheckVersion(version); err != nil && version != "" {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}
