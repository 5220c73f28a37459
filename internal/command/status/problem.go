package status

import (
	"maps"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
)

const (
	healthy     = string(health.Healthy)
	progressing = string(health.Progressing)
	unhealthy   = string(health.Unhealthy)
)

// A Problem is a condition in which Crossplane or a provider reports trouble, in its own words.
type Problem struct {
	// Resource is the key of a composed resource. It is empty for the XR itself.
	Resource  string `json:"resource,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Condition string `json:"condition"`
	Status    string `json:"status"`
	Reason    string `json:"reason,omitempty"`
	Message   string `json:"message,omitempty"`
}

// problemsOf returns the problems of an XR, and then those of its resources. secrets is nil if the XR could not be run.
func problemsOf(xr *fleet.XR, now time.Time, secrets *mask.Secrets) []Problem {
	var problems []Problem
	add := func(key string, d *manifest.Document, withReady bool) {
		for condition := range d.At("status", "conditions").Items() {
			p := Problem{
				Resource: key, Kind: d.Kind, Name: d.Name,
				Condition: condition.At("type").Text(), Status: condition.At("status").Text(), Reason: condition.At("reason").Text(),
			}
			if p.isTrouble(withReady) && (key != "" || p.Condition != "Synced" || !health.IsTakingRevision(composite.XR{Object: xr.At()}, now)) {
				p.Message = condition.At("message").Text()
				problems = append(problems, p.masked(secrets))
			}
		}
	}
	add("", xr.Document, true)
	// A resource need not be Ready for its XR to be, as its template may have other readiness checks.
	isUnready := xr.At().Condition("Ready").At("status").Text() == "False"
	for _, key := range slices.Sorted(maps.Keys(xr.Resources)) {
		add(key, xr.Resources[key], isUnready)
	}
	return problems
}

func (p Problem) masked(secrets *mask.Secrets) Problem {
	if secrets == nil {
		return p
	}
	if p.Message = secrets.Message(p.Message); p.Resource != "" {
		name, _ := secrets.Value(p.Name, slices.Concat(secrets.Resource(p.Resource), fieldpath.At("metadata", "name"))).(string)
		p.Resource, p.Name = shownKey(p.Resource, secrets), shownKey(name, secrets)
	}
	return p
}

// shownKey hides the part of a resource's key or name that comes from a secret, such as a loop's key.
func shownKey(key string, secrets *mask.Secrets) string {
	if key == "" {
		return ""
	}
	return mask.TextWithoutDigests(secrets.Key(key))
}

// IsInTrouble reports whether the conditions of an XR or its resources show a Problem.
func IsInTrouble(xr *fleet.XR, now time.Time) bool {
	return len(problemsOf(xr, now, nil)) > 0
}

func (p Problem) isTrouble(withReady bool) bool {
	switch p.Condition {
	case "Synced", "LastAsyncOperation":
		return p.Status == "False"
	case "Ready", "Available":
		return p.Status == "False" && withReady
	case "Stalled":
		return p.Status == "True"
	}
	return p.Reason == "ProgressDeadlineExceeded" || p.Resource != "" && health.IsConditionType(p.Condition) && p.Reason == unhealthy
}

// healthOf sums up the conditions of an XR whose health the dispatcher does not judge. It returns "" if it has none.
func healthOf(xr *fleet.XR, now time.Time, problems []Problem) string {
	switch {
	case len(problems) > 0:
		return unhealthy
	case health.IsTakingRevision(composite.XR{Object: xr.At()}, now):
		return progressing
	case xr.At().Condition("Ready").At("status").Text() == "True":
		return healthy
	}
	return ""
}

// failsTheXR reports whether the problem is that Crossplane's last reconcile of the XR failed.
func (p Problem) failsTheXR() bool {
	return p.Resource == "" && p.Condition == "Synced" && p.Reason != "ReconcilePaused"
}
