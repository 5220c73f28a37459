package manifest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

const (
	noBreakSpace = "\u00a0"

	tabMessage          = "broken YAML: this line is indented with a tab: use spaces"
	noBreakSpaceMessage = "broken YAML: this line has a no-break space (U+00A0), as text copied from a web page may: use ordinary spaces"
)

var (
	linePrefix    = regexp.MustCompile(`^line (\d+): `)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)

	tabInIndentation = regexp.MustCompile(`^[ -]*\t`)
	startsLikeABlock = regexp.MustCompile(`^(-|[\w./-]+:)\x{a0}`)
	// A no-break space in the indentation, or after a colon or a dash.
	noBreakSpaceInSyntax = regexp.MustCompile(`^[ -]*\x{a0}|[:,]\x{a0}|: *[|>][-+]? *\x{a0}`)
)

// syntaxError adds a position to an error of the YAML library, which has the line only in the error's text. If the cause
// is a character that cannot be seen, it says so.
func (p *piece) syntaxError(err error) error {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := linePrefix.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	} else if match := unknownAnchor.FindStringSubmatch(message); match != nil {
		before, _, _ := bytes.Cut(p.text, []byte("*"+match[1]))
		line += bytes.Count(before, []byte("\n"))
	}
	// Where the library names a tab, its line may be that of the value before the tab.
	if tab := p.firstLineWith(tabInIndentation, line); tab == line || (tab > 0 && strings.Contains(message, "tab character")) {
		return &Error{Position: p.position(tab, 0), Message: tabMessage}
	}
	if space := p.firstLineWith(noBreakSpaceInSyntax, 1); space > 0 {
		mended := piece{text: bytes.ReplaceAll(p.text, []byte(noBreakSpace), []byte(" "))}
		if _, still := mended.parse(); still == nil || still.Error() != err.Error() {
			return &Error{Position: p.position(space, 0), Message: noBreakSpaceMessage}
		}
	}
	return &Error{Position: p.position(line, 0), Message: "broken YAML: " + message}
}

// firstLineWith returns the number of the first line that matches, starting at the line from. It returns 0 if none does.
func (p *piece) firstLineWith(pattern *regexp.Regexp, from int) int {
	number := 0
	for line := range bytes.Lines(p.text) {
		if number++; number >= from && pattern.Match(line) {
			return number
		}
	}
	return 0
}
