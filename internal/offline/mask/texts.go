package mask

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// prefixLength is the length of the shortest text that is searched for, which is one character in quotes.
const prefixLength = 3

// A textSet finds which of many secrets are in a text, in a time that does not depend on how many there are.
type textSet struct {
	members map[string]bool
	// secretsOf leads from the text that is searched for to the secret. A secret is searched for in quotes, and if it is long
	// enough, without them too.
	secretsOf map[string][]string
	lengths   map[string][]int // Of the keys of secretsOf, by their prefix.
}

func newTextSet(secrets map[string]bool) textSet {
	if len(secrets) == 0 {
		return textSet{}
	}
	s := textSet{members: maps.Clone(secrets), secretsOf: map[string][]string{}, lengths: map[string][]int{}}
	for secret := range secrets {
		if secret != "" {
			s.add(strconv.Quote(secret), secret)
		}
		if len(secret) >= minContained {
			s.add(secret, secret)
		}
	}
	return s
}

func (s textSet) add(searched, secret string) {
	s.secretsOf[searched] = append(s.secretsOf[searched], secret)
	if prefix := searched[:prefixLength]; !slices.Contains(s.lengths[prefix], len(searched)) {
		s.lengths[prefix] = append(s.lengths[prefix], len(searched))
	}
}

// all returns every secret, longest first.
func (s textSet) all() []string { return longestFirst(s.members) }

// in returns the secrets that a text is, holds, or holds in quotes. The longest comes first. Otherwise a secret that holds another
// would be left half shown.
func (s textSet) in(text string) []string {
	if len(s.members) == 0 {
		return nil
	}
	found := map[string]bool{}
	if s.members[text] {
		found[text] = true
	}
	for start := 0; start+prefixLength <= len(text); start++ {
		for _, length := range s.lengths[text[start:start+prefixLength]] {
			if start+length > len(text) {
				continue
			}
			for _, secret := range s.secretsOf[text[start:start+length]] {
				found[secret] = true
			}
		}
	}
	return longestFirst(found)
}

func longestFirst(texts map[string]bool) []string {
	if len(texts) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(texts), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
}
