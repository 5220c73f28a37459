package v1beta1

import "k8s.io/apimachinery/pkg/util/intstr"

// A Rollout moves each XR to the chosen version at its own time. With Edits, it does the same for every edit of the input.
type Rollout struct {
	// Edits makes each edit of this input roll out too. Until its turn, an XR
	// runs its old input, which is read from its old CompositionRevision.
	Edits bool `json:"edits,omitempty"`

	// From is the version that an existing XR with no record runs today. It is
	// required unless Edits is true.
	// +optional
	From string `json:"from"`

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
	// target, XRs skip waves, gates, spread and windows. It needs Edits.
	Expedite string `json:"expedite,omitempty"`

	// Inputs holds a whole input for each older version that this input would
	// not suit. It cannot be used with Edits.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Inputs map[string]map[string]any `json:"inputs,omitempty"`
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

	// NotBefore is the RFC 3339 time at which the wave opens.
	NotBefore string `json:"notBefore,omitempty"`

	// MinAge is how old the XR's CompositionRevision must be, such as "72h".
	MinAge string `json:"minAge,omitempty"`

	// After holds the wave until the XRs of an earlier wave have stayed healthy
	// on the target. It needs the rollout's Edits.
	After *Gate `json:"after,omitempty"`

	// SkipWindow lets the wave's XRs move outside their windows.
	SkipWindow bool `json:"skipWindow,omitempty"`

	// Spread staggers the wave's moves over this much time, such as "1h".
	Spread string `json:"spread,omitempty"`
}

// A Gate holds a wave until the XRs of an earlier wave, its canaries, have
// stayed healthy on the target.
type Gate struct {
	// Wave is the name of the earlier wave. That wave must choose its XRs by
	// selector.matchLabels, with no names.
	Wave string `json:"wave"`

	// HealthyFor is how long the canaries must have been healthy, such as "24h".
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

	// Cron gives the starts, in place of DayOfWeek and TimeOfDay.
	Cron string `json:"cron,omitempty"`

	// DayOfWeek is a day's English name, in any letter case. Without it, the
	// window is daily.
	DayOfWeek string `json:"dayOfWeek,omitempty"`

	// WeekOfMonth is 1 to 4, or "last". With 1 and a DayOfWeek of sunday, the
	// window opens only on the first Sunday of each month.
	WeekOfMonth *intstr.IntOrString `json:"weekOfMonth,omitempty"`

	// TimeOfDay is the start, as HH:MM or HH:MM:SS.
	TimeOfDay string `json:"timeOfDay,omitempty"`

	// Duration is how long the window lasts, such as "2h".
	Duration string `json:"duration,omitempty"`

	// TimeZone is an IANA name. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
}
