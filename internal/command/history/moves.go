package history

import (
	"context"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// A MovesReport has the last moves of some XRs.
type MovesReport struct {
	XRs []XR `json:"xrs"`
	// Unknown names the XRs of which it is not known what they run.
	Unknown []string `json:"unknown,omitempty"`
}

// An XR has the moves of one of our steps of one XR.
type XR struct {
	fleet.Ref
	Step  string `json:"step"`
	Moves []Move `json:"moves"` // The latest first, which is to the edition that it runs.

	title string
}

// A Move is an XR's coming to an edition, and how it has fared there.
type Move struct {
	Edition  edition.Name `json:"edition"`
	Revision string       `json:"revision,omitempty"`
	At       time.Time    `json:"at,omitzero"` // It is zero if the record does not say.
	// Created is whether the XR began on the edition.
	Created bool `json:"created"`
	// Health is set for the edition that the XR runs, under a rollout.
	Health string `json:"health,omitempty"`

	WasHealthy bool `json:"wasHealthy"`
	// HealthySeconds is the longest time without a break, as far as it is known.
	HealthySeconds int64     `json:"healthySeconds"`
	RegressedAt    time.Time `json:"regressedAt,omitzero"`
	LeftUnhealthy  bool      `json:"leftUnhealthy"`
	RolledBack     bool      `json:"rolledBack"`
	Reverted       bool      `json:"reverted"`
}

// Moves lists the moves that the XRs remember.
func Moves(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR) (*MovesReport, error) {
	pasts, unknown, err := pastsOf(ctx, runner, xrs)
	r := &MovesReport{XRs: []XR{}, Unknown: unknown}
	for _, p := range pasts {
		xr := XR{Ref: p.xr.Ref(), Step: p.Step.Name, title: p.xr.Title}
		for _, s := range p.stays {
			xr.Moves = append(xr.Moves, Move{
				Edition: s.Name, Revision: s.Revision, At: s.Since, Created: s.IsFirst, WasHealthy: s.WasHealthy, HealthySeconds: s.HealthySeconds,
				RegressedAt: s.RegressedAt, LeftUnhealthy: s.LeftUnhealthy, RolledBack: s.WasRolledBack, Reverted: s.WasReverted,
			})
		}
		// The record has that time only for an edition that the XR has left.
		present, reported := &xr.Moves[0], health.Read(composite.XR{Object: p.xr.At()}, p.HealthCondition)
		if present.Health = string(p.Health.Reason); p.Health.Reason == health.Healthy && reported.Is(health.Healthy, present.Edition) {
			present.HealthySeconds = max(present.HealthySeconds, int64(runner.At.Sub(reported.Since)/time.Second))
		}
		r.XRs = append(r.XRs, xr)
	}
	return r, err
}
