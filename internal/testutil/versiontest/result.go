package versiontest

import (
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// Fatal returns the messages of an answer's Fatal results, one to a line.
func Fatal(rsp *fnv1.RunFunctionResponse) string { return messages(rsp, fnv1.Severity_SEVERITY_FATAL) }

// Warnings returns the messages of an answer's warnings, one to a line.
func Warnings(rsp *fnv1.RunFunctionResponse) string {
	return messages(rsp, fnv1.Severity_SEVERITY_WARNING)
}

func messages(rsp *fnv1.RunFunctionResponse, severity fnv1.Severity) string {
	var lines []string
	for _, r := range rsp.GetResults() {
		if r.GetSeverity() == severity {
			lines = append(lines, r.GetMessage())
		}
	}
	return strings.Join(lines, "\n")
}
