package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

var openRealArchive = sync.OnceValues(func() (*archive, error) { return openArchive("testdata", subjects()) })

func realArchive(t *testing.T) *archive {
	t.Helper()
	a, err := openRealArchive()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestNoAnswerHasChanged(t *testing.T) {
	changes, err := realArchive(t).replay(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const mostShown = 10
	for _, c := range changes[:min(len(changes), mostShown)] {
		t.Errorf("(-recorded +got) %s", c)
	}
	if len(changes) > 0 {
		t.Errorf("%d frozen answers have changed. To see a request, run: go run ./internal/testutil/frozen show %s\n"+
			"Only a safety correction may change an answer. CONTRIBUTING.md says how to add one.", len(changes), changes[0].id)
	}
}

func TestEveryCorrectionChangesAnAnswer(t *testing.T) {
	if err := realArchive(t).checkCorrections(); err != nil {
		t.Error(err)
	}
}

func TestEverySetIsRecorded(t *testing.T) {
	if sets := realArchive(t).unrecordedSets(); len(sets) > 0 {
		t.Errorf("%v have no records. If they are new, run: go run ./internal/testutil/frozen record", sets)
	}
}

// The first release stored its answers in answers.txt, without the requests: a whole answer for each written case, and a
// digest for each hundred seeded requests. The records must hold those same answers.
func TestRecordsAgreeWithTheFirstRelease(t *testing.T) {
	released := map[string]string{}
	for _, r := range realArchive(t).records {
		released[r.ID] = string(r.Answer)
	}
	for version, wantChecksum := range map[string]string{
		"v1": "15af7440868e3c0dbbb58425f6ab2ba7f689f193107769e6d5c125d047312c37",
		"v2": "835d00ff40f455095ad17d1bc2e99dd56cb3c0f18160b02afc923b85850591fc",
	} {
		file := "../../../versions/" + version + "/testdata/answers.txt"
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if checksum(text) != wantChecksum {
			t.Errorf("%s was released, and must not change", file)
		}
		for line := range strings.Lines(string(text)) {
			name, want, _ := strings.Cut(strings.TrimSpace(line), " ")
			got := released[version+"/cases/"+name]
			var first, last int
			if _, err := fmt.Sscanf(name, "seeds/%d-%d", &first, &last); err == nil {
				digest := sha256.New()
				for seed := first; seed <= last; seed++ {
					digest.Write([]byte(released[fmt.Sprintf("%s/seeds/%d", version, seed)]))
				}
				got = fmt.Sprintf("%x", digest.Sum(nil)[:12])
			}
			if got != want {
				t.Errorf("%s: %s is %s, but the records have %q", file, name, want, got)
			}
		}
	}
}

// Recording a set again also rewrites its line in released.txt, so the lines of each release are pinned here.
func TestTheReleasedSetsAreStillListed(t *testing.T) {
	const want = "7978f66eecd06dd2282a4b4adc49647d72d37607d83353ed69a22d1dcb82ad27"
	released := []string{"v1", "v2", "v3"}
	var lines []string
	for _, set := range realArchive(t).checksums {
		if slices.Contains(released, path.Dir(set.name)) {
			lines = append(lines, set.name+": "+set.text+"\n")
		}
	}
	slices.Sort(lines)
	if checksum([]byte(strings.Join(lines, ""))) != want {
		t.Errorf("a set of a released version was removed or recorded again: restore it, and its line in %s", checksumsFile)
	}
}
