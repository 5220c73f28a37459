package dispatch_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// The rules that the simulation of editions adds to ruleNoFlaps and ruleNoLosses. They are worked out here from what the
// simulation did, with none of the dispatcher's code or records.
const (
	ruleOnlyInTurn  = "no existing XR takes an edit before its pause, gate, spread and window allow"
	ruleBadEditHalt = "a bad edit reaches no existing XR beyond the first wave"
	ruleRevertCures = "a revert cures an unhealthy XR at once"
	ruleAllArrive   = "all XRs arrive in the end"
)

const (
	seenOverlap       = "edits that overlap"
	seenRevertAtOnce  = "a revert outside the window"
	seenRescue        = "an XR created on a bad edit that takes the next at once"
	seenExpedited     = "an expedited move"
	seenLostRevision  = "an XR whose revision is lost"
	seenLostRecord    = "an XR whose record is lost"
	seenForgedRecord  = "a forged record"
	seenCachedAnswers = "a move under the response cache"
)

// A track is what the checks know about one XR.
type track struct {
	isCanary bool
	minute   int // Of its hourly window.

	runs  change
	since time.Time
	// cameFrom holds what the XR may go back to at once if it is unhealthy.
	cameFrom     []change
	neverHealthy bool // On the input that it was created with.
	tampered     bool // Its record or revision has been lost since it last moved.
}

func (tr *track) exists() bool { return tr.runs != change{} }

func (c change) isBad() bool { return strings.HasPrefix(c.size, "bad") }

func (tr *track) isUnhealthy(x *simulated.XR) bool {
	synced := x.Conditions["Synced"]
	return tr.runs.isBad() || synced.Status != "True" && synced.Message != simulated.RevisionNotChecked || x.Conditions["Ready"].Status != "True"
}

func (tr *track) applied(x *simulated.XR, next change, now time.Time) {
	switch {
	case next == tr.runs:
		tr.neverHealthy = tr.neverHealthy && tr.isUnhealthy(x)
		return
	case !tr.exists():
		tr.runs, tr.since, tr.neverHealthy = next, now, true
		return
	case tr.isUnhealthy(x):
		tr.cameFrom = append(tr.cameFrom, tr.runs)
	default:
		tr.cameFrom = []change{tr.runs}
	}
	tr.runs, tr.since, tr.neverHealthy, tr.tampered = next, now, false, false
}

func shownBy(r wire.Value) change {
	return change{version: r.At("spec", "logic").Text(), size: r.At("spec", "size").Text()}
}

func ranIn(rsp *fnv1.RunFunctionResponse) change {
	return shownBy(wire.Read(rsp.GetDesired().GetResources()["db"].GetResource()))
}

func (w *editWorld) breach(rule string, x *simulated.XR, format string, args ...any) {
	if w.broken[rule] == "" {
		w.broken[rule] = fmt.Sprintf("%s (%+v) at %s: ", x.Name, *w.tracked[x], w.Now.Format(time.RFC3339)) + fmt.Sprintf(format, args...)
	}
}

func (w *editWorld) check(x *simulated.XR, rsp *fnv1.RunFunctionResponse) {
	tr := w.tracked[x]
	w.seen[condition(rsp).GetReason()]++
	if message := strings.Join(results(rsp, fatal), "\n"); message != "" {
		switch {
		case !tr.tampered:
			w.breach(ruleKeepsReconciling, x, "%s", message)
		case strings.Contains(message, "was not found"):
			w.seen[seenLostRevision]++
		default:
			w.seen[seenLostRecord]++
		}
		return
	}
	for key := range x.Resources {
		if rsp.GetDesired().GetResources()[key] == nil {
			w.breach(ruleNoLosses, x, "%s is deleted", key)
		}
	}
	if next := ranIn(rsp); tr.exists() && next != tr.runs {
		w.checkMove(x, tr, next)
	}
}

func (w *editWorld) checkMove(x *simulated.XR, tr *track, next change) {
	if x.Core.CachesByStep {
		w.seen[seenCachedAnswers]++
	}
	late := w.whyTooEarly(x, tr)
	switch {
	case next != w.target:
		w.breach(ruleNoFlaps, x, "moves to %v, but the target is %v", next, w.target)
	case w.paused || w.labelled != "":
		w.breach(ruleOnlyInTurn, x, "moves to %v during a pause", next)
	case late == "":
	case w.expedited:
		w.seen[seenExpedited]++
	case tr.isUnhealthy(x) && tr.neverHealthy:
		w.seen[seenRescue]++
	case tr.isUnhealthy(x) && slices.Contains(tr.cameFrom, next):
		w.seen[seenRevertAtOnce]++
	default:
		w.breach(ruleOnlyInTurn, x, "moves to %v, but %s", next, late)
	}
	if next.isBad() && !tr.isCanary && !tr.neverHealthy {
		w.breach(ruleBadEditHalt, x, "takes %v", next)
	}
}

// whyTooEarly returns "" if it is the XR's turn.
func (w *editWorld) whyTooEarly(x *simulated.XR, tr *track) string {
	offset := time.Duration(tr.minute) * time.Minute
	start := w.Now.Add(-offset).Truncate(time.Hour).Add(offset)
	if (!tr.isCanary || !w.skipWindow) && w.Now.Sub(start) >= windowLength {
		return "its window is shut"
	}
	if tr.isCanary {
		return ""
	}
	for _, canary := range w.tracked {
		// Conditions keep whole seconds.
		if canary.isCanary && (canary.runs != w.target || canary.runs.isBad() || w.Now.Sub(canary.since) < soak-time.Second) {
			return "a canary has not been healthy for long enough"
		}
	}
	name := "prod/" + x.Name
	if x.HasClaim {
		name = "/" + x.Name
	}
	// A gate that opens late in the window squeezes the spread, but never to before this.
	sum := sha256.Sum256([]byte(name))
	if w.Now.Sub(start) < spread/100*time.Duration(binary.BigEndian.Uint64(sum[:])%100) {
		return "its share of the spread has not passed"
	}
	return ""
}

func (w *editWorld) checkNoneIsLeftSuffering() {
	if w.paused || w.labelled != "" || w.Now.Sub(w.editedAt) < 9*time.Minute {
		return
	}
	for x, tr := range w.tracked {
		hasWayOut := tr.neverHealthy || len(tr.cameFrom) == 1 && tr.cameFrom[0] == w.target
		if tr.runs.isBad() && tr.runs != w.target && hasWayOut && !tr.tampered && !w.target.typo && !w.target.drops {
			w.breach(ruleRevertCures, x, "is still on a bad edit")
		}
	}
}
