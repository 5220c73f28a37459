package compositiontest

import (
	"encoding/xml"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// JUnit is a Report as JUnit's XML, with a suite for each file.
type JUnit struct{ *Report }

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts

	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts

	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr"`
	Line      int           `xml:"line,attr"`
	Failure   *junitProblem `xml:"failure"`
	Error     *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Print writes the XML. Invisible characters are escaped as on a terminal, because XML cannot hold most of them.
func (r JUnit) Print(p *terminal.Printer) {
	all := junitSuites{junitCounts: junitCounts{Tests: len(r.Tests), Failures: r.Failed, Errors: r.Invalid}}
	for _, result := range r.Tests {
		file := terminal.Escape(result.File)
		if len(all.Suites) == 0 || all.Suites[len(all.Suites)-1].Name != file {
			all.Suites = append(all.Suites, junitSuite{Name: file})
		}
		suite := &all.Suites[len(all.Suites)-1]
		c := junitCase{Name: terminal.Escape(result.Name), ClassName: file, File: file, Line: result.Line}
		switch result.Outcome {
		case Failed:
			c.Failure, suite.Failures = problemOf(result), suite.Failures+1
		case Invalid:
			c.Error, suite.Errors = problemOf(result), suite.Errors+1
		case Passed:
		}
		suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
	}
	text, _ := xml.MarshalIndent(all, "", "  ") // These types always encode.
	p.Text(xml.Header + string(text) + "\n")
}

func problemOf(result Result) *junitProblem {
	lines := result.lines()
	for i := range lines {
		lines[i] = terminal.Escape(lines[i])
	}
	return &junitProblem{Message: terminal.Escape(result.Failures[0].Message), Text: strings.Join(lines, "\n")}
}
