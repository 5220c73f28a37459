package forecast

import (
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A world plays XRs against what is known so far of the others' futures.
type world struct {
	*pipeline.Runner

	futures map[*fleet.XR]*future
	// parts has what decisions fetch of other XRs: the XRs themselves, and their resources that have the label of a regression.
	parts map[name]part
	byID  map[string]*fleet.XR // By the name that records use.
	// fromClaims are the XRs that no requirement finds, because the files have only their claims.
	fromClaims []*fleet.XR
}

type name struct{ group, kind, namespace, name string }

func nameOf(d *manifest.Document) name { return name{d.Group(), d.Kind, d.Namespace, d.Name} }

// A part is an XR, or its resource of some key.
type part struct {
	xr  *fleet.XR
	key string
}

func newWorld(runner *pipeline.Runner, xrs []*fleet.XR) *world {
	w := &world{Runner: runner, futures: map[*fleet.XR]*future{}, parts: map[name]part{}, byID: map[string]*fleet.XR{}}
	for _, xr := range xrs {
		w.parts[nameOf(xr.Document)], w.byID[composite.XR{Object: wire.Read(xr.Stored)}.ID()] = part{xr: xr}, xr
		for key, d := range xr.Resources {
			if d.Label(annotation.Regressed) != "" {
				w.parts[nameOf(d)] = part{xr, key}
			}
		}
		if xr.Claim != nil {
			w.fromClaims = append(w.fromClaims, xr)
		}
	}
	return w
}

// asOf returns the answer to a requirement as it will be at a time. It adds the XRs that the answer is about to watched.
func (w *world) asOf(now time.Time, want fleet.RequiredResource, found []*manifest.Document, watched map[*fleet.XR]bool) []*manifest.Document {
	if len(found) > lookup.MaxCanaries && lookup.IsForCanaries(want.Key) {
		return found[:lookup.MaxCanaries+1] // The gate stays shut whatever becomes of them.
	}
	found = slices.Clone(found)
	for _, xr := range w.fromClaims {
		if want.Name == "" && want.Kind == xr.Kind && xr.HasLabels(want.MatchLabels) {
			found = append(found, xr.Document)
		}
	}
	for i, d := range found {
		p, isPart := w.parts[nameOf(d)]
		if !isPart {
			continue
		}
		watched[p.xr] = true
		switch then := w.xrAsOf(p.xr, now); {
		case then == nil:
		case p.key == "":
			found[i] = then.Document
		default:
			found[i] = then.Resources[p.key]
		}
	}
	return slices.DeleteFunc(found, func(d *manifest.Document) bool { return d == nil || !d.HasLabels(want.MatchLabels) })
}

// xrAsOf returns nil if the XR is not known to have changed by then.
func (w *world) xrAsOf(xr *fleet.XR, now time.Time) *fleet.XR {
	if f := w.futures[xr]; f != nil {
		for _, c := range slices.Backward(f.changes) {
			if !c.at.After(now) {
				return c.xr
			}
		}
	}
	return nil
}

// nextChange returns when others will next see an XR change, or zero. The XR may be nil.
func (w *world) nextChange(xr *fleet.XR, now time.Time) time.Time {
	if f := w.futures[xr]; f != nil {
		if i := slices.IndexFunc(f.changes, func(c change) bool { return c.at.After(now) }); i >= 0 {
			return f.changes[i].at
		}
	}
	return time.Time{}
}

// shownOf sums up the conditions that other XRs read.
func shownOf(xr *fleet.XR) string {
	shown := []string{xr.At().Condition("Synced").At("status").Text()}
	for condition := range xr.At("status", "conditions").Items() {
		if conditionType := condition.At("type").Text(); health.IsConditionType(conditionType) || record.IsConditionType(conditionType) {
			shown = append(shown, conditionType+condition.At("message").Text())
		}
	}
	slices.Sort(shown)
	return strings.Join(shown, "\n")
}
