package convert

import (
	"slices"
	"strconv"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const historyLimit = "unusedRevisionHistoryLimit"

// KnowsHistoryLimit reports whether the fleet comes from a Crossplane that collects unused revisions. An older one refuses the field.
func KnowsHistoryLimit(f *fleet.Fleet) bool {
	for _, definition := range f.Definitions(composition.APIVersion, composition.Kind) {
		for version := range definition.Document.At("spec", "versions").Items() {
			if version.At("schema", "openAPIV3Schema", "properties", "spec", "properties", historyLimit).Exists() {
				return true
			}
		}
	}
	return slices.ContainsFunc(slices.Concat(f.Compositions, f.Revisions), func(c *fleet.Composition) bool {
		return c.At("spec", historyLimit).Exists()
	})
}

// CallsUs reports whether a Composition's step, given by its index, calls this function.
func (c *Comparer) CallsUs(d *manifest.Document, step int) bool {
	read, err := c.runner.Fleet.Read(d)
	return err == nil && slices.ContainsFunc(c.runner.Steps(read, steps.Ours), func(s *fleet.Step) bool {
		return slices.Equal(s.At, spec("pipeline").Index(step))
	})
}

// addRollout ends the pipeline with a step of kind Pipeline. If there is one, it only gets the credentials that it lacks.
func (c *converter) addRollout() bool {
	if !c.isWhole() {
		return false
	}
	held := edition.StepsOf(c.At())
	for i, step := range held {
		if directive.HasOwnRollout(step.At("input")) && c.CallsUs(c.Document, i) {
			c.refusef(spec("pipeline").Index(i).Field("input").Field("rollout"), "XRs may be waiting for this rollout: "+
				"once all run its target, change it to rollout: {}, and give its fields to the new step")
		}
	}
	own, _ := edition.PipelineStep(c.At())
	credentials := missingCredentials(held, exchange.ReadStep(own).Credentials)
	if own.Exists() {
		c.addCredentials(spec("pipeline").Index(len(held)), own, credentials)
	} else {
		c.appendRolloutStep(credentials)
	}
	limit := c.At("spec", historyLimit)
	setsLimit := c.KnowsHistoryLimit && (limit.Kind() != wire.Number || limit.Number() != 0)
	if setsLimit {
		c.Set(spec(historyLimit), rewrite.Number(0), "compositeTypeRef")
	}
	return !own.Exists() || len(credentials) > 0 || setsLimit
}

func (c *converter) appendRolloutStep(credentials rewrite.List) {
	name := unused("rollout", func(name string) bool {
		return slices.ContainsFunc(edition.StepsOf(c.At()), func(step wire.Value) bool { return step.At("step").Is(name) })
	})
	step := newStep(name, c.Function, v1beta1.APIVersion, v1beta1.KindPipeline, rewrite.Mapping{rewrite.New("rollout", rewrite.Mapping{})})
	if len(credentials) > 0 {
		step = slices.Insert(step, len(step)-1, rewrite.New("credentials", credentials))
	}
	c.Append(spec("pipeline"), rewrite.List{step})
}

func (c *converter) addCredentials(at fieldpath.Path, step wire.Value, credentials rewrite.List) {
	switch {
	case len(credentials) == 0:
	case step.At("credentials").Index(0).Exists():
		c.Append(at.Field("credentials"), credentials)
	default:
		if step.At("credentials").Exists() {
			c.Remove(at.Field("credentials"))
		}
		c.Insert(at, "functionRef", rewrite.New("credentials", credentials))
	}
}

// missingCredentials returns a credential for each Secret that the steps name, less those that the last step has.
func missingCredentials(held []wire.Value, has []exchange.Credential) rewrite.List {
	text := func(name, value string) rewrite.Field { return rewrite.New(name, rewrite.Text(value)) }
	var missing rewrite.List
	for _, step := range held {
		for _, c := range exchange.ReadStep(step).Credentials {
			if slices.ContainsFunc(has, func(other exchange.Credential) bool { return other.Secret == c.Secret }) {
				continue
			}
			c.Name = unused(c.Name, func(name string) bool {
				return slices.ContainsFunc(has, func(other exchange.Credential) bool { return other.Name == name })
			})
			ref := rewrite.Mapping{text("namespace", c.Secret.Namespace), text("name", c.Secret.Name)}
			has, missing = append(has, c), append(missing, rewrite.Mapping{text("name", c.Name), text("source", "Secret"), rewrite.New("secretRef", ref)})
		}
	}
	return missing
}

// unused returns a name, with a number after it if it is taken.
func unused(name string, isTaken func(string) bool) string {
	numbered := name
	for n := 2; isTaken(numbered); n++ {
		numbered = name + "-" + strconv.Itoa(n)
	}
	return numbered
}
