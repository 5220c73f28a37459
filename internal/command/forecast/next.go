package forecast

import (
	"context"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// AddNextMoves tells each wave of a status report which edition it takes next, and when.
func AddNextMoves(ctx context.Context, runner *pipeline.Runner, now *status.Report) error {
	leaders := leadersOf(now.XRs)
	futures, err := playAll(ctx, runner, xrsOf(now.XRs), xrsOf(leaders))
	if err != nil {
		return err
	}
	for _, row := range leaders {
		// The report counts the moves that are due now as made.
		moves := futures[row.XR()].moves[row.Step]
		i := slices.IndexFunc(moves, func(m status.Move) bool { return m.Edition != row.Edition })
		if w := row.CountedIn(); i >= 0 && (w.Next == nil || moves[i].At.Before(w.Next.At)) {
			w.Next = &status.Move{Edition: moves[i].Edition, At: moves[i].At, XR: row.XR().Title}
		}
	}
	return nil
}

// leadersOf returns, of each group of XRs that wait alike, the one that moves first. Playing only those keeps status quick.
func leadersOf(rows []status.Row) (leaders []status.Row) {
	type alike struct {
		wave                       *status.Wave
		edition, reason, ownWindow string
		next                       time.Time
	}
	object := func(row status.Row) composite.XR { return composite.XR{Object: wire.Read(row.XR().Stored)} }
	places := map[alike]int{}
	for _, row := range rows {
		if row.State != status.Waiting || row.Latest != nil {
			continue
		}
		key := alike{wave: row.CountedIn(), edition: row.Edition, reason: row.Reason, next: row.NextWindow}
		for _, path := range row.Plan().Window().FromFieldPaths {
			own, _ := (fieldpath.Rules{}).Find(object(row).Object, path)
			key.ownWindow += string(own.AppendCanonical(nil))
		}
		if i, ok := places[key]; !ok {
			places[key], leaders = len(leaders), append(leaders, row)
		} else if rollout.PlaceInSpread(object(row)) < rollout.PlaceInSpread(object(leaders[i])) {
			leaders[i] = row
		}
	}
	return leaders
}

func xrsOf(rows []status.Row) (xrs []*fleet.XR) {
	seen := map[*fleet.XR]bool{}
	for _, row := range rows {
		if !seen[row.XR()] {
			seen[row.XR()], xrs = true, append(xrs, row.XR())
		}
	}
	return xrs
}
