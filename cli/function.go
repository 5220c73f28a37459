package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/server/executable"
)

// newClient returns a client for the value of --function. That is an address if it has a colon and is not the path of a file.
func (s *session) newClient(name, target string) (*pipeline.Client, error) {
	switch info, err := os.Stat(target); {
	case (err != nil || !info.Mode().IsRegular()) && strings.Contains(target, ":"):
		return pipeline.NewClient(target)
	case err != nil || !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file, nor an address with a port", target)
	}
	set, err := executable.Open([]executable.Executable{executable.FromFile(name, target)}, s.log)
	if err != nil {
		return nil, err
	}
	return pipeline.ClientOf(target, startedFunction{Function: set.Versions()[0].Function, Set: set}), nil
}

// A startedFunction is an executable that is started when it is first called, and stopped when it is closed.
type startedFunction struct {
	dispatch.Function
	*executable.Set
}
