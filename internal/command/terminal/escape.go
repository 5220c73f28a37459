package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// isInvisible reports whether a reader would not see r for what it is. Such a character may control the terminal, reverse
// the text around it (U+202E), or have no width at all (U+200B).
func isInvisible(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Noncharacter_Code_Point, unicode.Other_Default_Ignorable_Code_Point)
}

// replaceInvisible replaces each invisible character in text.
func replaceInvisible(text string, replacement func(rune) string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for _, r := range text {
		if isInvisible(r) {
			safe.WriteString(replacement(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Escape returns a line as a Printer writes it. Invisible characters are written as in Go, such as \n, \x1b and \u202e, and
// so is any that would make the line a command to GitHub Actions. Escaping the result again changes nothing.
func Escape(line string) string { return withoutWorkflowCommands(replaceInvisible(line, escapeRune)) }

func escapeRune(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }
