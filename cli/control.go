package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/control"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
)

// controlFlags are those of the commands that write to a cluster.
type controlFlags struct {
	Composition string `arg:"" help:"The name of the Composition."`

	Cluster      bool       `help:"Has no effect, as this command always uses a cluster." hidden:""`
	Kubeconfig   string     `help:"The kubeconfig. The default is as in kubectl." placeholder:"FILE"`
	Contexts     []string   `help:"The kubeconfig's context." name:"context" placeholder:"NAME" sep:"none"`
	DryRun       bool       `help:"Show what would be done, and change nothing."`
	FunctionName []string   `help:"A name that this program has as a Function, where the cluster does not tell." placeholder:"NAME"`
	Format       textOrJSON `embed:""`

	// These are parsed only so that refusing them can say why.
	Namespace string   `hidden:"" short:"n"`
	Selector  string   `hidden:"" short:"l"`
	XRs       []string `hidden:"" name:"xr"`
}

// pipelineTimeout is the default of the other commands' --timeout.
const pipelineTimeout = 30 * time.Second

// A controller plans and applies the changes of one command.
type controller struct {
	controlFlags
	*program

	bundle *openBundle
	task   task
	client *cluster.Client // Set by plan.
}

func (f controlFlags) control(p *program, scope cluster.Scope, do func(*controller) (exitStatus, error)) (exitStatus, error) {
	if f.Namespace != "" || f.Selector != "" || len(f.XRs) > 0 {
		return exitUsage, errors.New("this command acts on the whole Composition, so it takes no -n, -l or --xr: to hold or move one XR, pin it")
	}
	if f.Composition == "" {
		return exitUsage, errors.New("the name of the Composition is empty")
	}
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()
	c := &controller{controlFlags: f, program: p, bundle: bundle}
	c.task.clusterFlags = clusterFlags{Cluster: true, Kubeconfig: f.Kubeconfig, Contexts: f.Contexts}
	c.task.FunctionName, c.task.Timeout, c.task.sources = f.FunctionName, pipelineTimeout, reading(scope)
	c.task.composition = f.Composition
	return do(c)
}

// plan reads the cluster, and makes a plan from that. If there is a plan, the outcome's error says why it may be incomplete.
func (c *controller) plan(ctx context.Context, build func(*control.Rollout) (*control.Plan, error)) (plan *control.Plan, o outcome) {
	c.task.do = func(s *session) (report, exitStatus, error) {
		c.client, s.DecisionsOnly = s.client, true
		rollout, err := control.Find(s.Runner, c.Composition)
		if err == nil {
			plan, err = build(rollout)
		}
		if err != nil {
			return nil, exitFailure, err
		}
		plan.Context = s.client.Context
		return plan, exitOK, nil
	}
	o = c.attempt(ctx, c.bundle, c.task, c.stdin)
	return plan, o
}

// planAndApply does nothing if the plan may be incomplete.
func (c *controller) planAndApply(ctx context.Context, build func(*control.Rollout) (*control.Plan, error)) (exitStatus, error) {
	plan, o := c.plan(ctx, build)
	if o.err == nil && !c.DryRun {
		if o.err = plan.Apply(ctx, c.client); o.err != nil {
			o.status = exitFailure
		}
	}
	return c.show(o, c.Format.Output)
}

type pauseCommand struct {
	Flags controlFlags `embed:""`
}

func (*pauseCommand) examples() []string { return []string{"pause database --context eu"} }

func (cmd *pauseCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	return cmd.Flags.control(p, cluster.Compositions, func(c *controller) (exitStatus, error) {
		return c.planAndApply(ctx, (*control.Rollout).Pause)
	})
}

type resumeCommand struct {
	Flags controlFlags `embed:""`
}

func (*resumeCommand) examples() []string { return []string{"resume database --dry-run"} }

func (cmd *resumeCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	return cmd.Flags.control(p, cluster.XRs, func(c *controller) (exitStatus, error) {
		return c.planAndApply(ctx, (*control.Rollout).Resume)
	})
}

type abortCommand struct {
	Flags    controlFlags      `embed:""`
	Yes      bool              `help:"Do not ask before making the changes." short:"y"`
	To       string            `help:"The edition to go back to. By default each XR takes its last good one." placeholder:"EDITION"`
	Step     string            `help:"Take back only this step, if several have a rollout." placeholder:"NAME"`
	Function map[string]string `help:"Run another function's steps by calling it, without TLS, at ADDRESS." placeholder:"NAME=ADDRESS"`
}

func (*abortCommand) examples() []string {
	return []string{"abort database --dry-run", "abort database --context eu --yes", "abort database --to v3@3fa9c1d2e4b5"}
}

// settleTime is how long a reconcile that began before the pause is given to finish.
const settleTime = 2 * time.Second

func (cmd *abortCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	return cmd.Flags.control(p, cluster.Everything, func(c *controller) (exitStatus, error) {
		c.task.Function = cmd.Function
		options := control.AbortOptions{Step: cmd.Step, To: edition.Name(cmd.To), Kubectl: c.kubectl()}
		build := func(r *control.Rollout) (_ *control.Plan, err error) {
			options.After, err = r.Abort(ctx, options)
			return options.After, err
		}
		plan, o := c.plan(ctx, build)
		if plan != nil && !c.DryRun && len(plan.Changes) > 0 {
			if !cmd.Yes && !c.confirm(ctx, plan) {
				return exitFailure, errors.New("nothing was changed: answer yes, or give --yes")
			}
			plan, o = c.applyAbort(ctx, plan, o, build)
		}
		if plan != nil {
			o.err = errors.Join(o.err, plan.Check())
		}
		if o.err != nil {
			o.status = max(o.status, exitFailure)
		}
		return c.show(o, c.Format.Output)
	})
}

// applyAbort applies a plan. If that paused the rollout, it then looks again, since XRs went on moving until the pause.
func (c *controller) applyAbort(
	ctx context.Context, plan *control.Plan, o outcome, build func(*control.Rollout) (*control.Plan, error),
) (*control.Plan, outcome) {
	err := plan.Apply(ctx, c.client)
	if err == nil && plan.Has(control.Pause) {
		err = sleep(ctx, settleTime)
	}
	if err != nil || !plan.Has(control.Pause) {
		o.err = errors.Join(o.err, err)
		return plan, o
	}
	late, lateOutcome := c.plan(ctx, build)
	if late == nil {
		o.err = fmt.Errorf("cannot check for XRs that moved just before the pause, so run abort again: %w", lateOutcome.err)
		return plan, o
	}
	lateOutcome.err = errors.Join(lateOutcome.err, late.Apply(ctx, c.client))
	late.Changes = append(plan.Changes, late.Changes...)
	return late, lateOutcome
}

func (c *controller) kubectl() []string {
	words := []string{"kubectl"}
	if c.Kubeconfig != "" {
		words = append(words, "--kubeconfig", c.Kubeconfig)
	}
	if len(c.Contexts) > 0 {
		words = append(words, "--context", c.Contexts[0])
	}
	return words
}

// confirm shows a plan on standard error, and asks.
func (c *controller) confirm(ctx context.Context, plan *control.Plan) bool {
	stderr := terminal.NewPrinter(c.stderr)
	plan.Print(stderr)
	stderr.Heading("Go on? [y/N]")
	answer := make(chan string, 1)
	// A read of standard input cannot be cancelled, so an interrupt leaves it behind.
	go func() {
		line, _ := bufio.NewReader(c.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return false
	case line := <-answer:
		return line == "y" || line == "yes"
	}
}
