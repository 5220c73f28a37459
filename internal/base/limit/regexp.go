package limit

import "regexp/syntax"

// RegexpSize estimates the size of a compiled regular expression, given the size of one
// instruction and of one rune in a character class. x{1000} compiles to a thousand copies of x.
func RegexpSize(re *syntax.Regexp, instruction, classRune int) int {
	total := instruction + classRune*len(re.Rune)
	if re.Op == syntax.OpLiteral {
		total = instruction * len(re.Rune)
	}
	for _, sub := range re.Sub {
		total += RegexpSize(sub, instruction, classRune)
	}
	return total * max(1, re.Min, re.Max)
}

// RegexpBytes estimates the memory that a compiled regular expression takes.
func RegexpBytes(re *syntax.Regexp) int {
	const instructionBytes, runeBytes = 160, 12
	return RegexpSize(re, instructionBytes, runeBytes)
}
