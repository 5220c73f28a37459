package dispatch

import (
	"context"
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A rule is what chose the target. With no rollout it is the condition's reason.
type rule string

const (
	ruleForced      rule = "Forced" // By a command's flag.
	rulePassthrough rule = "Passthrough"
	ruleInput       rule = "Input"
	ruleRevision    rule = "Revision"
	ruleDefault     rule = "Default"
)

// A choice is the version that the Composition asks for: the target.
type choice struct {
	version string
	rule    rule
	why     string
}

func (c *call) choose(ctx context.Context) (choice, error) {
	if version := c.probe.Force; version != "" {
		return choice{version, ruleForced, "chosen on the command line"}, c.inputs.Lacks(version)
	}
	if version := c.directives.LogicVersion; version != "" {
		return choice{version, ruleInput, "chosen by the input's logicVersion"}, nil
	}
	apiVersion := wire.Read(c.req.GetInput()).At("apiVersion").Text()
	if version, ok := c.passthrough[apiVersion]; ok && c.directives.Rollout == nil {
		return choice{version: version, rule: rulePassthrough}, nil
	}
	target, err := c.chooseByRevision(ctx)
	if err != nil {
		return choice{}, err
	}
	if err := c.directives.CheckTarget(target.version).Err(); err != nil {
		return choice{}, fmt.Errorf("invalid input: %w", err)
	}
	return target, nil
}

func (c *call) chooseByRevision(ctx context.Context) (choice, error) {
	if err := c.fetchRevision(ctx); err != nil {
		return choice{}, err
	}
	metadata := c.revision.Object.At("metadata")
	if label := metadata.At("labels", annotation.LogicVersion); label.Exists() {
		source := fmt.Sprintf("the label of CompositionRevision %q", metadata.At("name").Text())
		if err := c.inputs.Lacks(label.Text()); err != nil {
			return choice{}, fmt.Errorf("cannot follow %s: %w", source, err)
		}
		return choice{label.Text(), ruleRevision, "chosen by " + source}, nil
	}
	if c.defaultVersion == "" {
		return choice{}, fmt.Errorf("no logic version is chosen, and this build has no default: set the input's logicVersion, or the Composition's label %s, to one of %s",
			annotation.LogicVersion, strings.Join(c.names, ", "))
	}
	return choice{c.defaultVersion, ruleDefault, "the default, as neither the input nor the revision chooses a version"}, nil
}

func (c *call) fetchRevision(ctx context.Context) (err error) {
	c.revision, err = requirement.FindRevision(ctx, c.req)
	return err
}
