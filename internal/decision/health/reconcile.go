package health

import (
	"regexp"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
)

// Crossplane gives every failed reconcile the same reason. So only the words of its message tell whether it failed to apply
// an answer, failed to get one, or has not started: it marks an XR as not Synced for a moment at each new revision.
var applyFailed = regexp.MustCompile(`^(?:cannot compose resources: )?cannot apply (?:[a-z ]+ resource "([^"]*)")?|^(?:Unsynced|Invalid) resources: (.*)`)

const pipelineFailed = "cannot compose resources: "

// judgeLastReconcile reads the XR's Synced condition. A failure to apply counts only if it may be about one of the step's
// resources. If own is nil, all resources are.
func judgeLastReconcile(xr composite.XR, own composite.Resources) finding {
	synced := xr.Condition("Synced")
	if !synced.At("status").Is("False") {
		return finding{}
	}
	message := synced.At("message").Text()
	switch match := applyFailed.FindStringSubmatch(message); {
	case match != nil && mayNameAny(match[1]+match[2], own):
		return finding{severity: fault, why: "Crossplane could not apply its resources"}
	case match != nil, strings.HasPrefix(message, pipelineFailed):
		return finding{severity: unknown, why: "the XR's last reconcile failed"}
	case synced.At("reason").Is(reasonPaused):
		return finding{severity: unknown, why: "the XR is paused"}
	}
	return finding{severity: underWay, why: "the XR is not Synced"}
}

// mayNameAny reads a list of keys as Crossplane writes it, such as "a, b, c, and 2 more".
func mayNameAny(list string, resources composite.Resources) bool {
	if list == "" || resources == nil || strings.HasSuffix(list, " more") {
		return true
	}
	for key := range strings.SplitSeq(list, ", ") {
		if resources[strings.TrimPrefix(key, "and ")] != nil {
			return true
		}
	}
	return false
}

// FailedToApply reports whether Crossplane could not apply the answer of the XR's last reconcile.
func FailedToApply(xr composite.XR) bool { return judgeLastReconcile(xr, nil).severity == fault }

// IsTakingRevision reports whether the XR is not Synced only because Crossplane is checking a new revision. Every edit causes
// that for a moment. If it lasts, the revision is really invalid.
func IsTakingRevision(xr composite.XR, now time.Time) bool {
	since, _ := time.Parse(time.RFC3339, xr.Condition("Synced").At("lastTransitionTime").Text())
	return now.Sub(since) < time.Minute && judgeLastReconcile(xr, nil).severity == underWay
}
