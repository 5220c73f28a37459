package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// A section is a heading and its lines. The text and Markdown forms of a report print the same sections.
type section struct {
	title string // Our own words. Only the lines hold users' text.
	// isUrgent marks what a reviewer must not miss. Markdown puts it first, and does not fold it.
	isUrgent bool
	lines    []line
}

// A line is a line of a section. It may hold any character, so it must be escaped when it is printed.
type line struct {
	depth int
	sign  string // "-", "+" or "".
	style terminal.Style
	text  string
}

func plain(depth int, format string, args ...any) line {
	return line{depth: depth, text: fmt.Sprintf(format, args...)}
}

func removed(depth int, text string) line {
	return line{depth: depth, sign: "-", style: terminal.Red, text: text}
}

func added(depth int, text string) line {
	return line{depth: depth, sign: "+", style: terminal.Green, text: text}
}

// A layout says how much of a report is shown.
type layout struct {
	samplesOnly bool // Show a few samples of a change that differs by XR.
	namesAllXRs bool
}

func (r *Report) layout() layout { return layout{samplesOnly: !r.Verbose, namesAllXRs: r.Verbose} }

// summary returns the counts, as a label and its text for each line.
func (r *Report) summary() [][2]string {
	count := r.Resources
	resources := fmt.Sprintf("%d added, %d changed, %d deleted", count.Added, count.Changed, count.Deleted-count.LeftRunning)
	if count.LeftRunning > 0 {
		resources += fmt.Sprintf(", %d left running", count.LeftRunning)
	}
	xrs := fmt.Sprintf("%d changed, %d unchanged, %d failing", r.XRs.Changed, r.XRs.Unchanged, r.XRs.Failing)
	if r.XRs.Blocked > 0 {
		xrs += fmt.Sprintf("; %d would be Blocked", r.XRs.Blocked)
	}
	return [][2]string{{"XRs:", xrs}, {"Resources:", resources}}
}

// sections returns those that are not empty.
func (l layout) sections(r *Report) []section {
	only := func(c category) []Change {
		return slices.DeleteFunc(slices.Clone(r.Changes), func(change Change) bool { return change.category() != c })
	}
	return slices.DeleteFunc([]section{
		{title: "Deletions", isUrgent: true, lines: l.changes(only(deletions))},
		{title: "Additions", lines: l.changes(only(additions))},
		{title: "Changes", lines: l.changes(only(fieldChanges))},
		{
			title: "Other changes to live objects", lines: l.changes(r.Live),
			isUrgent: len(r.Live) > 0 && r.Live[0].category() == deletions,
		},
		{title: "Editions", isUrgent: true, lines: l.editions(r.Editions)},
		{title: "Blocked", isUrgent: true, lines: l.blocked(r.Editions)},
		{title: "Not held back", isUrgent: true, lines: l.changes(r.NotHeldBack)},
		{title: "Warnings", isUrgent: true, lines: l.messages(r.Warnings, terminal.Yellow)},
		{title: "Failures", isUrgent: true, lines: l.messages(r.Failures, terminal.Red)},
		{title: "Not compared", isUrgent: true, lines: notCompared(r.NotCompared)},
		{title: "Notes", lines: l.messages(r.Notes, terminal.Yellow)},
	}, func(s section) bool { return len(s.lines) == 0 })
}

func (l layout) changes(changes []Change) []line {
	var lines []line
	for _, similar := range groupSimilar(changes) {
		if l.samplesOnly && len(similar.changes) > maxSamples {
			lines = append(lines, l.samples(similar)...)
			continue
		}
		for _, change := range similar.changes {
			lines = append(lines, l.heading(change.Change, change.Group))
			lines = append(lines, l.content(2, change)...)
		}
	}
	return lines
}

func (l layout) heading(c compare.Change, xrs Group) line {
	switch subject := c.Subject() + ", in " + l.xrs(xrs); c.Type {
	case compare.ResourceDeleted:
		return removed(1, subject)
	case compare.ResourceAdded:
		return added(1, subject)
	default:
		return plain(1, "%s of %s", c.Path, subject)
	}
}

// content returns the lines that go below a change's heading.
func (l layout) content(depth int, c Change) []line {
	lines := l.bodies(depth, c.Bodies)
	if c.LeftRunning {
		text := "its kind changes, so Crossplane leaves the old object running and stops managing it: delete it yourself"
		lines = append(lines, line{depth: depth, style: terminal.Yellow, text: text})
	}
	if c.Moved != nil {
		lines = append(lines, line{depth: depth, style: terminal.Yellow, text: c.Moved.String()})
	}
	if c.Type == compare.FieldRemoved || c.Type == compare.FieldChanged {
		lines = append(lines, removed(depth, terminal.Value(c.Before)))
	}
	if c.Type == compare.FieldAdded || c.Type == compare.FieldChanged {
		lines = append(lines, added(depth, terminal.Value(c.After)))
	}
	return lines
}

func (l layout) bodies(depth int, bodies []Body) []line {
	var lines []line
	for i, body := range bodies {
		if i > 0 && l.samplesOnly {
			return append(lines, plain(depth, "and %s, which --verbose shows", terminal.Count(len(bodies)-1, "other form")))
		}
		if len(bodies) > 1 {
			lines = append(lines, plain(depth, "in %s", l.names(body.XRs)))
		}
		text, _ := terminal.EncodeYAML(body.Object) // It was decoded from a function's answer.
		for yaml := range strings.Lines(text) {
			lines = append(lines, added(depth, strings.TrimSuffix(yaml, "\n")))
		}
	}
	return lines
}

// samples returns one heading for all of the changes, and a few of their values.
func (l layout) samples(s similarChanges) []line {
	lines, samples := []line{l.heading(s.pattern, s.xrs())}, s.samples()
	if s.pattern.Type == compare.ResourceAdded {
		samples = samples[:1] // A body is long.
	}
	for _, sample := range samples {
		var which string
		if sample.Resource != s.pattern.Resource {
			which = sample.Resource + " "
		}
		if sample.Path != s.pattern.Path {
			which = sample.Path + " of " + cmp.Or(sample.Resource, "the XR") + " "
		}
		lines = append(lines, plain(2, "%sin %s", which, l.names(sample.XRs)))
		lines = append(lines, l.content(3, sample)...)
	}
	return append(lines, plain(2, "and %d more, which --verbose shows", len(s.changes)-len(samples)))
}

func (l layout) messages(messages []Message, style terminal.Style) []line {
	var lines []line
	for _, m := range messages {
		lines = append(lines, plain(1, "%s", l.xrs(m.Group)), line{depth: 2, style: style, text: m.Message})
	}
	return lines
}

func notCompared(messages []string) []line {
	var lines []line
	for _, message := range messages {
		lines = append(lines, line{depth: 1, style: terminal.Red, text: message})
	}
	return lines
}

func (l layout) xrs(g Group) string { return terminal.Count(g.Count, "XR") + ": " + l.names(g.XRs) }

func (l layout) names(xrs []string) string {
	if l.namesAllXRs {
		return strings.Join(xrs, ", ")
	}
	return terminal.Few(xrs)
}
