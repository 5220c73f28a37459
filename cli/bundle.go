package cli

import (
	"errors"
	"fmt"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/server/executable"
)

// bundleFlags choose the versions to run. The server and the commands share them.
type bundleFlags struct {
	Debug          bool   `help:"Emit debug logs in addition to info logs." short:"d"`
	VersionsDir    string `env:"VERSIONS_DIR" help:"Run each executable in DIR as the version of its name, in place of the built-in versions." placeholder:"DIR"`
	DefaultVersion string `help:"With --versions-dir, the version for XRs whose Composition chooses none." placeholder:"VERSION"`
}

// An openBundle is a dispatcher, and any executables that it runs as versions.
type openBundle struct {
	*dispatch.Dispatcher
	close func()
}

func (p *program) open(settings Settings) (*openBundle, error) {
	flags := p.bundleFlags
	if flags.VersionsDir == "" {
		if flags.DefaultVersion != "" {
			return nil, errors.New("--default-version needs --versions-dir: the default of the built-in versions is fixed")
		}
		dispatcher, err := p.bundle(settings)
		return &openBundle{Dispatcher: dispatcher, close: func() {}}, err
	}
	children, err := executable.Open(flags.VersionsDir, settings.Log)
	if err != nil {
		return nil, err
	}
	stop := func() {
		if err := children.Close(); err != nil {
			p.printWarnings([]string{err.Error()})
		}
	}
	dispatcher, err := dispatch.New(children.Versions(),
		dispatch.WithDefault(flags.DefaultVersion), dispatch.WithLogger(settings.Log), dispatch.WithTTL(settings.TTL))
	if err != nil {
		stop()
	}
	return &openBundle{Dispatcher: dispatcher, close: stop}, err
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

// checkVersion returns an error if a flag names a version that is not in the build.
func checkVersion(d *dispatch.Dispatcher, flag, version string) error {
	if err := d.Bundle().CheckVersion(version); err != nil && version != "" {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}
