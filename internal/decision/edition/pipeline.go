package edition

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Pipeline takes the place of the logic version in the name of a pipeline's edition.
const Pipeline = "pipeline"

// IsPipeline reports whether n is the edition of a whole pipeline.
func (n Name) IsPipeline() bool { return n.Version() == Pipeline }

// IsPipelineInput reports whether a step with this input rolls out all the steps before it.
func IsPipelineInput(input wire.Value) bool {
	return input.At("kind").Is(v1beta1.KindPipeline) && input.At("apiVersion").Is(v1beta1.APIVersion)
}

// StepsOf returns the steps of a CompositionRevision that make up its pipeline's edition.
func StepsOf(revision wire.Value) []wire.Value {
	var steps []wire.Value
	for step := range revision.At("spec", "pipeline").Items() {
		if IsPipelineInput(step.At("input")) {
			break
		}
		steps = append(steps, step)
	}
	return steps
}

// OfPipeline returns the edition of a CompositionRevision's pipeline. It covers each step whole, and the label that may
// choose their logic version.
func OfPipeline(revision wire.Value) Edition {
	metadata := revision.At("metadata")
	sums := []byte(strconv.Quote(metadata.At("labels", annotation.LogicVersion).Text()))
	for _, step := range StepsOf(revision) {
		sum := wire.Sum256(step.Struct())
		sums = append(sums, sum[:]...)
	}
	sum := sha256.Sum256(sums)
	name := Name(Pipeline + "@" + hex.EncodeToString(sum[:digestBytes]))
	return Edition{Source: Source{Name: name, Revision: metadata.At("name").Text()}, Input: revision.Struct()}
}

// PipelineNames remembers the editions of revisions that come from an API server, which changes an object's resourceVersion with
// its content. Without it, the digest would be a quarter of each call's work. It is safe for concurrent use.
type PipelineNames struct{ known *cache.Cache[Name] }

// NewPipelineNames returns an empty PipelineNames.
func NewPipelineNames() *PipelineNames {
	const maxBytes = 1 << 20
	return &PipelineNames{known: cache.New[Name](maxBytes)}
}

// Of is OfPipeline. A nil PipelineNames remembers nothing.
func (n *PipelineNames) Of(revision wire.Value) Edition {
	var fields [3]wire.Value
	revision.At("metadata").Pick([]string{"name", "uid", "resourceVersion"}, fields[:])
	name, uid, version := fields[0].Text(), fields[1].Text(), fields[2].Text()
	if n == nil || uid == "" || version == "" {
		return OfPipeline(revision)
	}
	key := []byte(name + " " + uid + " " + version)
	if known, ok := n.known.Get(key); ok {
		return Edition{Source: Source{Name: known, Revision: name}, Input: revision.Struct()}
	}
	const entryBytes = 256
	e := OfPipeline(revision)
	n.known.Add(key, e.Name, entryBytes+len(key))
	return e
}

// PipelineStep returns the step of a CompositionRevision that rolls out its pipeline, and the steps that follow it.
func PipelineStep(revision wire.Value) (step wire.Value, followers []wire.Value) {
	for s := range revision.At("spec", "pipeline").Items() {
		if step.Exists() {
			followers = append(followers, s)
		} else if IsPipelineInput(s.At("input")) {
			step = s
		}
	}
	return step, followers
}
