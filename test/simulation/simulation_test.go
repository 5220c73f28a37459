// Package simulation runs the dispatcher through random histories of a team and its fleet, and judges what is applied.
//
// The rules are written from the manual. They share no code with the decision, and read none of its records. A failure names
// its seed, and this prints the whole history:
//
//	go test ./test/simulation -run TestSimulation -seed 42
package simulation

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
)

var (
	seeds     = flag.Uint64("seeds", 8, "how many histories to run")
	first     = flag.Uint64("first", 1, "the seed of the first of them")
	onlyTheme = flag.String("theme", "", "run only those that have this theme")
	onlySeed  = flag.Uint64("seed", 0, "run only this history, and print it")
)

// themeOf returns what a seed's history is about.
func themeOf(seed uint64) string {
	if seed%20 == 2 {
		return pace
	}
	return []string{trials, steps, proofs, harms, holds}[seed%5]
}

// play makes the history of a seed.
func play(t *testing.T, seed uint64) *world {
	t.Helper()
	w := newWorld(t, seed)
	if name := themeOf(seed); name == pace {
		fastEdits(w)
	} else {
		busyTeam(w, themes()[name])
	}
	return w
}

func TestSimulation(t *testing.T) {
	if *onlySeed != 0 {
		w := play(t, *onlySeed)
		fmt.Fprintln(t.Output(), strings.Join(w.diary, "\n"))
		report(t, w)
		return
	}
	var mutex sync.Mutex
	var seen [sights]int
	t.Run("Seeds", func(t *testing.T) {
		for i := range *seeds {
			seed := *first + i
			if *onlyTheme != "" && themeOf(seed) != *onlyTheme {
				continue
			}
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				if runtime.GOMAXPROCS(0) > 1 {
					t.Parallel() // Once that is called, -failfast can no longer skip the rest.
				}
				w := play(t, seed)
				report(t, w)
				mutex.Lock()
				defer mutex.Unlock()
				for s, count := range w.seen {
					seen[s] += count
				}
			})
		}
	})
	const enough = 200
	t.Logf("Sights: %v", seen)
	for s, count := range seen {
		if count == 0 && *seeds >= enough && *onlyTheme == "" {
			t.Errorf("no history came across sight %d", s)
		}
	}
}

func report(t *testing.T, w *world) {
	t.Helper()
	if w.breach != nil {
		t.Errorf("Broken rule: %s\n%s", w.breach.rule, w.breach.detail)
	}
}
