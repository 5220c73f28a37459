// Package relay passes on what our steps must know of each other, in the pipeline's context.
//
// When a step requires something, Crossplane may call it again with the context that the step itself has returned. So a
// step's note also lets it recognise that call, and undo what it did to the context.
package relay

import (
	"encoding/json"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// ContextKey is where the notes are, as JSON text.
const ContextKey = annotation.Prefix + "steps"

// A Note is what one step tells the later ones about this reconcile.
type Note struct {
	Key        record.Key     `json:"key,omitempty"`
	HasRollout bool           `json:"rollout,omitempty"`
	Runs       edition.Source `json:"runs,omitzero"`
	// Moves is whether a rollout or a pin moves the step now, and AllowDeletions is what that move may delete.
	Moves          bool     `json:"moves,omitempty"`
	AllowDeletions []string `json:"allowDeletions,omitempty"`
	// Status is the XR's as it will be after that move, if it changes.
	Status map[string]any `json:"status,omitempty"`

	IsBlocked bool `json:"blocked,omitempty"`
	// Waits is whether the step has put its reason for waiting in the LogicVersion condition.
	Waits bool `json:"waits,omitempty"`
	// Record is set if the step has no resource to put its record on.
	Record string `json:"record,omitempty"`

	// IsRunning marks the note that a step gives to its own logic version, which may itself be a bundle.
	IsRunning bool `json:"running,omitempty"`

	// Call identifies the step's calls, if Crossplane may make another. Before is the context to make that one with.
	Call   string  `json:"call,omitempty"`
	Before *[]byte `json:"before,omitempty"`
}

// Notes are those of the earlier steps, in order.
type Notes []Note

// Receive returns the earlier steps' notes, and the context that the step is to work with. call identifies this step's calls.
func Receive(context *structpb.Struct, call string) (Notes, *structpb.Struct, error) {
	text := wire.Read(context).At(ContextKey).Text()
	if text == "" {
		return nil, context, nil
	}
	var notes Notes
	if err := json.Unmarshal([]byte(text), &notes); err != nil {
		return nil, nil, fmt.Errorf("an earlier step has changed the context's key %s: %w", ContextKey, err)
	}
	if len(notes) == 0 || notes[len(notes)-1].Call == "" {
		return notes, context, nil
	}
	last := notes[len(notes)-1]
	if last.Call != call {
		notes[len(notes)-1].Call, notes[len(notes)-1].Before = "", nil
		return notes, context, nil
	}
	if last.Before != nil {
		context = &structpb.Struct{}
		if err := proto.Unmarshal(*last.Before, context); err != nil {
			return nil, nil, fmt.Errorf("an earlier step has changed the context's key %s: %w", ContextKey, err)
		}
	}
	return notes[:len(notes)-1], context, nil
}

// Save returns a context as Note.Before has it.
func Save(context *structpb.Struct) (*[]byte, error) {
	encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte{}, context)
	return &encoded, err
}

// Send returns a context that has the earlier steps' notes, and then this step's.
func (n Notes) Send(context *structpb.Struct, own Note) (*structpb.Struct, error) {
	text, err := json.Marshal(append(slices.Clip(n), own))
	if err != nil {
		return nil, err
	}
	return wire.With(context, string(text), ContextKey)
}

// Any reports whether some earlier step's note matches.
func (n Notes) Any(matches func(Note) bool) bool { return slices.ContainsFunc(n, matches) }

// Has reports whether an earlier step has this key.
func (n Notes) Has(key record.Key) bool {
	return n.Any(func(note Note) bool { return note.Key == key })
}

// KeysFor returns the key of the next step's record, and that of its RolloutHealthy condition. They differ for an unnamed
// step, whose health does not change its name when a step with no rollout is put before it.
func (n Notes) KeysFor(recordName string) (own, health record.Key) {
	if named := record.Named(recordName); recordName != "" && !n.Has(named) {
		return named, named
	}
	unnamed, withRollout := 0, 0
	for _, note := range n {
		if !note.Key.IsNamed() {
			if unnamed++; note.HasRollout {
				withRollout++
			}
		}
	}
	return record.AtPlace(unnamed), record.AtPlace(withRollout)
}
