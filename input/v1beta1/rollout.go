package v1beta1

import "k8s.io/apimachinery/pkg/util/intstr"

// A Rollout moves each XR to every edit, and to every new logic version, at its own time.
type Rollout struct {
	// Edits is whether an edit that keeps the logic version is held back. If it
	// is false, such an edit only has to pass the trial. The default is true.
	Edits *bool `json:"edits,omitempty"`

	// From is the version that an existing XR with no record runs today. For
	// the built-in logic, the default is v1.
	From string `json:"from,omitempty"`

	// Paused stops every move but that of a pinned XR.
	Paused bool `json:"paused,omitempty"`

	// Exclude holds the XRs that it matches.
	Exclude *Filter `json:"exclude,omitempty"`

	// Waves say which XRs may move from when. An XR belongs to the first that
	// admits it, and waits if none does. With no waves, all may move.
	Waves []Wave `json:"waves,omitempty"`

	// Window is when an XR may move. Without it, any time.
	Window *Window `json:"window,omitempty"`

	// AllowDeletions names the resources or templates that a move may delete.
	// "*" allows any.
	AllowDeletions []string `json:"allowDeletions,omitempty"`

	// Expedite names an edition, such as "v2@3fa9c1d2e4b5". While that is the
	// target, XRs skip waves, windows, soak times and spread.
	Expedite string `json:"expedite,omitempty"`

	// Withdrawn lists editions that no XR may move to, except by a pin.
	Withdrawn []string `json:"withdrawn,omitempty"`

	// MaxUnhealthy is how many XRs may have regressed before the rollout halts.
	// The default is the sum of the gates' maxUnhealthy.
	// +kubebuilder:validation:Minimum=0
	MaxUnhealthy *int64 `json:"maxUnhealthy,omitempty"`

	// ProgressDeadline is how long a move or a creation may take before the XR
	// is Unhealthy. The default is "1h".
	ProgressDeadline string `json:"progressDeadline,omitempty"`

	// RollBackAfter makes an XR that has been regressed for this long go back
	// by itself. It is off by default, as not every change can be undone.
	RollBackAfter string `json:"rollBackAfter,omitempty"`
}

// A Wave is a group of XRs, and the time from which they may move.
type Wave struct {
	// Name identifies the wave in messages.
	Name string `json:"name,omitempty"`

	// Include admits only the XRs that it matches.
	Include *Filter `json:"include,omitempty"`

	// Percent admits only that share of XRs, by a hash of their names.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Percent *int64 `json:"percent,omitempty"`

	// NotBefore is the date or the RFC 3339 time at which the wave opens.
	NotBefore string `json:"notBefore,omitempty"`

	// MinAge is how old the XR's CompositionRevision must be, such as "72h".
	MinAge string `json:"minAge,omitempty"`

	// After holds the wave until the XRs of an earlier wave have stayed healthy
	// on an edition.
	After *Gate `json:"after,omitempty"`

	// FinishSoak keeps each XR of this wave on its edition until the gates that
	// watch it have had their healthyFor, so that edits can come at any rate.
	FinishSoak bool `json:"finishSoak,omitempty"`

	// Approved is the only edition that the wave may take, or "none".
	Approved string `json:"approved,omitempty"`

	// SkipWindow lets the wave's XRs move outside their windows, and in a freeze.
	SkipWindow bool `json:"skipWindow,omitempty"`

	// Spread staggers the wave's moves over this much time, such as "1h".
	Spread string `json:"spread,omitempty"`
}

// A Gate holds a wave until the XRs of an earlier wave, its canaries, have
// stayed healthy on an edition.
type Gate struct {
	// Wave is the name of the earlier wave. That wave must choose its XRs by
	// selector.matchLabels, with no names.
	Wave string `json:"wave"`

	// HealthyFor is how long the canaries must have been healthy, such as "24h"
	// or "1d". The default is "15m".
	HealthyFor string `json:"healthyFor,omitempty"`

	// MinXRs is how many canaries must have been healthy for that long. The
	// default is 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MinXRs *int64 `json:"minXRs,omitempty"`

	// MaxUnhealthy is how many canaries may fall short. The default is 0.
	// +kubebuilder:validation:Minimum=0
	MaxUnhealthy int64 `json:"maxUnhealthy,omitempty"`

	// Namespace limits the canaries to the XRs, or the claims, of one namespace.
	Namespace string `json:"namespace,omitempty"`
}

// A Window is a recurring time in which an XR may move.
type Window struct {
	// FromFieldPaths are fields of the XR that may hold its own window. The
	// first that has a start overrides this one, field by field.
	FromFieldPaths []string `json:"fromFieldPaths,omitempty"`

	// Cron gives the starts, in place of dayOfWeek and timeOfDay.
	Cron string `json:"cron,omitempty"`

	// DayOfWeek is a day's English name, in any letter case. Without it, the
	// window is daily.
	DayOfWeek string `json:"dayOfWeek,omitempty"`

	// WeekOfMonth is 1 to 4, or "last". With 1 and a dayOfWeek of sunday, the
	// window opens only on the first Sunday of each month.
	WeekOfMonth *intstr.IntOrString `json:"weekOfMonth,omitempty"`

	// TimeOfDay is the start, as HH:MM or HH:MM:SS.
	TimeOfDay string `json:"timeOfDay,omitempty"`

	// Duration is how long the window lasts, such as "2h".
	Duration string `json:"duration,omitempty"`

	// TimeZone is an IANA name. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`

	// Except lists freezes. The window is shut in them, also for an XR that has
	// its own. A window may consist of except alone.
	Except []Freeze `json:"except,omitempty"`
}

// A Freeze is a time in which no window opens.
type Freeze struct {
	// From is the first day, in the window's time zone, or an RFC 3339 time.
	From string `json:"from"`

	// Until is the last day, which is included, or an RFC 3339 time.
	Until string `json:"until"`
}
