package windowcheck

import (
	"archive/zip"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/decision/window"
)

var update = flag.Bool("update", false, "rewrite zones.txt")

func TestTheZonesAreThoseOfGo(t *testing.T) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Skipf("this Go comes without its time zones: %v", err)
	}
	defer archive.Close()
	var want []string
	for _, file := range archive.File {
		want = append(want, file.Name)
	}
	if slices.Sort(want); *update {
		if err := os.WriteFile("zones.txt", []byte(strings.Join(want, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, strings.Fields(zones)); diff != "" {
		t.Errorf("run this test with -update: -want +got:\n%s", diff)
	}
}

// A window for Sundays that opens on a Monday has gone by the day of the month alone.
func TestBothDayFieldsAreWhatTheDispatcherJoinsWithOr(t *testing.T) {
	mondayTheSecond := time.Date(2026, time.November, 2, 2, 30, 0, 0, time.UTC)
	for _, dayOfMonth := range []string{"*", "?", "*/1", "1,*", "2", "1-7", "2/2"} {
		cron := "0 2 " + dayOfMonth + " * SUN"
		schedule, problems := window.Spec{Cron: cron, Duration: "1h"}.Compile(nil)
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		span, _ := schedule.At(mondayTheSecond)
		if opensOnMonday := span.Start.Before(mondayTheSecond); hasBothDayFields(cron) != opensOnMonday {
			t.Errorf("%q opens on a Monday: %v, but hasBothDayFields says otherwise", cron, opensOnMonday)
		}
	}
}
