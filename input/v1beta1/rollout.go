package v1beta1

// A Rollout moves each XR to the chosen version at its own time.
type Rollout struct {
	// From is the version that an existing XR with no record runs today.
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

	// Inputs holds a whole input for each older version that this input would
	// not suit.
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

	// TimeOfDay is the start, as HH:MM or HH:MM:SS.
	TimeOfDay string `json:"timeOfDay,omitempty"`

	// Duration is how long the window lasts, such as "2h".
	Duration string `json:"duration,omitempty"`

	// TimeZone is an IANA name. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
}
