package terminal

import (
	"strings"
	"unicode"
)

// GitHub Actions takes a line of a program's output for a command if it starts with "::", after any spaces, or if it has
// "##[" anywhere. The commands are often run there, on files from a pull request.

// withoutWorkflowCommands escapes one character of each such mark.
func withoutWorkflowCommands(line string) string {
	if strings.HasPrefix(strings.TrimLeftFunc(line, unicode.IsSpace), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\x5b`)
}

// WorkflowCommand prints a command for GitHub Actions. The value of each property must come from WorkflowProperty.
func (p *Printer) WorkflowCommand(name, properties, message string) {
	p.write("::" + Escape(name+" "+properties+"::"+workflowMessage(message)) + "\n")
}

// WorkflowProperty returns text in the form that the value of a workflow command's property needs.
func WorkflowProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(workflowMessage(text))
}

func workflowMessage(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}
