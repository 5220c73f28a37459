// Frozen keeps the records of the released logic versions. A record is a stored request with the
// answer that was released. The tests of this package send every request again, and fail if an answer has changed.
//
// The command adds records and safety corrections, and shows them. Run it in the repository's top folder.
// CONTRIBUTING.md says when to use it.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const archiveDir = "internal/testutil/frozen/testdata"

func main() {
	var commands struct {
		Record  recordCommand  `cmd:"" help:"Record each set in subjects.go that has no file yet."`
		Correct correctCommand `cmd:"" help:"Accept every answer that has changed as one safety correction."`
		Show    showCommand    `cmd:"" help:"Show a record, or all that a correction changes."`
	}
	ctx := kong.Parse(&commands, kong.Name("frozen"))
	a, err := openArchive(archiveDir, subjects())
	ctx.FatalIfErrorf(err)
	ctx.FatalIfErrorf(ctx.Run(a))
}

type recordCommand struct{}

func (recordCommand) Run(a *archive) error { return a.recordNewSets(context.Background(), os.Stdout) }

type correctCommand struct {
	Name   string `arg:"" help:"A short name, such as renames-keep-resources. Use it again to bring the correction up to date."`
	Reason string `arg:"" optional:"" help:"What the release deleted or disclosed, and what happens now."`
}

// Run prints which fields changed, so that the author notices a change that was not intended.
func (c correctCommand) Run(a *archive) error {
	if err := a.correct(context.Background(), c.Name, c.Reason); err != nil {
		return err
	}
	changes := a.changesBy(c.Name)
	byField := map[string][]string{}
	for _, change := range changes {
		for _, d := range change.differences() {
			byField[d.path] = append(byField[d.path], change.id)
		}
	}
	fmt.Printf("%s changes %d answers. Check that you meant to change each of these fields:\n", c.Name, len(changes))
	for _, path := range slices.Sorted(maps.Keys(byField)) {
		fmt.Printf("%6d  %s, as in %s\n", len(byField[path]), path, byField[path][0])
	}
	return nil
}

type showCommand struct {
	Name string `arg:"" help:"The name of a record or of a correction."`
}

func (c showCommand) Run(a *archive) error {
	if strings.Contains(c.Name, "/") {
		return a.showRecord(os.Stdout, c.Name)
	}
	changes := a.changesBy(c.Name)
	if len(changes) == 0 {
		return fmt.Errorf("there is no correction %q", c.Name)
	}
	for _, change := range changes {
		fmt.Println(change)
	}
	return nil
}
