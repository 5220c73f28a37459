package mask

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestATextSetFindsWhatAPlainSearchDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		var b strings.Builder
		for range 1 + random.IntN(most) {
			b.WriteByte(`aab"`[random.IntN(4)])
		}
		return b.String()
	}
	found := 0
	for range 500 {
		secrets := map[string]bool{}
		for range 20 {
			secrets[text(9)] = true
		}
		message := text(60)
		want := slices.DeleteFunc(longestFirst(secrets), func(secret string) bool {
			return message != secret && !strings.Contains(message, strconv.Quote(secret)) &&
				(len(secret) < minContained || !strings.Contains(message, secret))
		})
		if got := newTextSet(secrets).in(message); !slices.Equal(got, want) {
			t.Fatalf("in %s: got %q, want %q", message, got, want)
		}
		found += len(want)
	}
	if found < 500 {
		t.Errorf("only %d secrets were there to find", found)
	}
}
