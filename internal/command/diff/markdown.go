package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

const (
	// maxComment is a little under what GitHub accepts in a comment. It is counted in bytes, which is safe however
	// characters are counted.
	maxComment = 65_000
	// maxLine keeps one huge value from taking up the whole comment.
	maxLine = 1_000
	// minSection is kept free for each later section, so that a long one does not push the others out.
	minSection = 4_000
)

// A Comment is a report in the form of a comment on a pull request.
//
// Everything that comes from users' files is inside code fences, where Markdown, HTML and mentions have no effect.
type Comment struct{ *Report }

// Print writes the comment as GitHub Flavored Markdown.
func (c Comment) Print(p *terminal.Printer) {
	lines := []string{"### Composition preview", ""}
	for _, count := range c.summary() {
		lines = append(lines, fmt.Sprintf("- **%s** %s", count[0], count[1]))
	}
	var urgent, folded []section
	for _, s := range c.layout().sections(c.Report) {
		if s.isUrgent {
			urgent = append(urgent, s)
		} else {
			folded = append(folded, s)
		}
	}
	sections := slices.Concat(urgent, folded)
	for i, s := range sections {
		later := len(sections) - i - 1
		lines = append(lines, s.markdown(maxComment-size(lines)-later*minSection)...)
	}
	for _, l := range lines {
		p.Linef("%s", l)
	}
}

// markdown returns the section in at most room bytes. It leaves out as many of the last lines as it must.
func (s section) markdown(room int) []string {
	var code []string
	fence, used := len("```"), size(s.frame("", nil, len(s.lines)))
	for _, l := range s.lines {
		text := l.markdown()
		// A fence can only be ended by at least as many backticks.
		needed := fence
		for backticks := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
			needed = max(needed, len(backticks)+1)
		}
		if used += len(text) + 1; used+2*needed > room {
			break
		}
		code, fence = append(code, text), needed
	}
	return s.frame(strings.Repeat("`", fence), code, len(s.lines)-len(code))
}

// frame returns the code with all that goes around it.
func (s section) frame(fence string, code []string, leftOut int) []string {
	block := slices.Concat([]string{"", fence + "diff"}, code, []string{fence})
	if leftOut > 0 {
		block = append(block, "", fmt.Sprintf("Cut to fit a comment: `diff -o text` shows %s.", terminal.Count(leftOut, "more line")))
	}
	if s.isUrgent {
		return slices.Concat([]string{"", "#### " + s.title}, block)
	}
	return slices.Concat([]string{"", "<details><summary>" + s.title + "</summary>"}, block, []string{"", "</details>"})
}

// markdown returns the line as it will be printed. Its sign comes first, because that is what colours a line of a diff.
func (l line) markdown() string {
	text := terminal.Escape(fmt.Sprintf("%-*s%s", 2*l.depth, l.sign, l.text))
	if len(text) > maxLine {
		text = strings.ToValidUTF8(text[:maxLine], "") + "..."
	}
	return text
}

func size(lines []string) (bytes int) {
	for _, l := range lines {
		bytes += len(l) + 1
	}
	return bytes
}
