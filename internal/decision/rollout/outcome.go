package rollout

import "github.com/function-versioned/function-versioned/internal/protocol/annotation"

// Parts of messages that a decision between versions and one between editions share.
const (
	byPin          = "pinned by the annotation " + annotation.Pin
	byRollout      = "the target of the rollout"
	awaitsValidPin = "awaits a valid value, or none, in the annotation " + annotation.Pin
	awaitsResource = "awaits a resource of its own that can carry the record"
	makesNoMove    = "this preview makes no move"
)

// settle has the XR run what it is meant to, so it need not come back for a chance to move.
func (t *turn) settle(name string, reason Reason, why string) {
	t.d.Version, t.d.Reason, t.d.Message, t.d.Revisit = name, reason, t.running(name)+", "+why, 0
}

func (t *turn) stay(reason Reason, why string) {
	t.d.Reason, t.d.Message = reason, t.running(t.d.Present)+"; "+why
}

func (t *turn) block(trial Trial) {
	t.warnf("the XR stays on %s, as %s: %s", t.d.Present, trial.Objection, trial.Detail)
	t.stay(Blocked, "the move is blocked, as "+trial.Objection)
}
