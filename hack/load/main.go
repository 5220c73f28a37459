// Load measures the CPU and memory that a call costs this function, and other functions that give the same answer.
// docs/speed.md has its results. It needs Linux.
//
//	hack/install-tools.sh functions go-templating
//	go build -o bin/function-versioned . && go run ./hack/load
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/alecthomas/kong"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

type measureCommand struct {
	Function     string        `default:"bin/function-versioned" help:"This function's binary."`
	Incumbent    string        `default:"bin/function-patch-and-transform" help:"Its binary, or empty to leave it out."`
	GoTemplating string        `default:"bin/function-go-templating" help:"Its binary, or empty to leave it out."`
	Versions     []string      `help:"The logic versions to measure, beside function-patch-and-transform's own input."`
	Resources    []int         `default:"3,20,200" help:"The sizes of Composition to measure."`
	Pipeline     bool          `help:"Measure a step of kind Pipeline, in place of the functions."`
	Rounds       int           `default:"3" help:"How often the programs take turns. The medians are printed."`
	Duration     time.Duration `default:"3s" help:"How long one measurement takes."`
	Callers      int           `default:"4" help:"How many calls are in flight at once."`
}

func main() {
	var commands struct {
		Measure measureCommand `cmd:"" default:"withargs" help:"Measure each program, and print a Markdown table."`
		Floor   floorCommand   `cmd:"" hidden:""`
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parsed := kong.Parse(&commands, kong.Name("load"), kong.BindTo(ctx, (*context.Context)(nil)))
	parsed.FatalIfErrorf(parsed.Run())
}

func (c measureCommand) Run(ctx context.Context) error {
	if c.Rounds < 1 || c.Callers < 1 || c.Duration <= 0 || slices.ContainsFunc(c.Resources, func(n int) bool { return n < 1 }) {
		return errors.New("--rounds, --callers, --duration and --resources must be above zero")
	}
	fmt.Print("| Resources | Program | CPU for one call | Times gRPC alone | Peak memory |\n| --- | --- | --- | --- | --- |\n")
	compare := c.compare
	if c.Pipeline {
		compare = c.comparePipeline
	}
	for _, resources := range c.Resources {
		if err := compare(ctx, resources); err != nil {
			return err
		}
	}
	return nil
}

// compare prints the rows for one size of Composition.
func (c measureCommand) compare(ctx context.Context, resources int) error {
	programs := c.programs(resources)
	for _, p := range programs {
		if err := p.bringToRest(ctx); err != nil {
			return err
		}
	}
	want, err := programs[0].answer(ctx)
	if err != nil {
		return err
	}
	for _, p := range programs[1:] {
		if err := p.checkAnswer(ctx, want); err != nil {
			return err
		}
	}
	return c.printRows(ctx, resources, programs, want)
}

// printRows measures programs beside gRPC alone, which gets the first one's request and gives this answer.
func (c measureCommand) printRows(ctx context.Context, resources int, programs []program, answer *fnv1.RunFunctionResponse) error {
	floor, cleanUp, err := newFloor(programs[0].request, answer)
	if err != nil {
		return err
	}
	defer cleanUp()
	programs = append([]program{floor}, programs...)

	cpu, memory := make([][]float64, len(programs)), make([][]float64, len(programs))
	for range c.Rounds {
		for i, p := range programs {
			cost, err := p.measure(ctx, c.Callers, c.Duration)
			if err != nil {
				return fmt.Errorf("cannot measure %s: %w", p.title, err)
			}
			cpu[i], memory[i] = append(cpu[i], cost.cpuMilliseconds), append(memory[i], cost.peakMiB)
		}
	}
	for i, p := range programs {
		fmt.Printf("| %d | %s | %.2f ms | %.1f | %.0f MiB |\n", resources, p.title, median(cpu[i]), median(cpu[i])/median(cpu[0]),
			median(memory[i]))
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
