package lint

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// Annotations are findings in the form that GitHub Actions shows beside the lines of a pull request.
type Annotations []Finding

// AnnotationsOf returns one for each place in a file that err names. So a file that cannot be read is marked too.
func AnnotationsOf(err error) Annotations {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all Annotations
		for _, err := range joined.Unwrap() {
			all = append(all, AnnotationsOf(err)...)
		}
		return all
	}
	if located, ok := errors.AsType[*manifest.Error](err); ok {
		return Annotations{{Position: located.Position, Severity: Error, Message: located.Message}}
	}
	return nil
}

// Print writes one workflow command for each finding.
func (a Annotations) Print(p *terminal.Printer) {
	for _, finding := range a {
		properties := "file=" + terminal.WorkflowProperty(filepath.ToSlash(filepath.Clean(finding.File)))
		if finding.Line > 0 {
			properties += fmt.Sprintf(",line=%d", finding.Line)
		}
		if finding.Column > 0 {
			properties += fmt.Sprintf(",col=%d", finding.Column)
		}
		p.WorkflowCommand(string(finding.Severity), properties, finding.Message)
	}
}
