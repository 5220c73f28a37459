package history

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

const none = "-"

// Print writes a table for each step.
func (r *Report) Print(p *terminal.Printer) {
	for i, s := range r.Steps {
		table := [][]string{{"  EDITION", "CAME", "REVISION", "XRS", "OUTCOME"}}
		for _, e := range s.Editions {
			table = append(table, []string{"  " + string(e.Name), instant(e.Came), cmp.Or(e.Revision, none), strconv.Itoa(e.XRs), e.outcome()})
		}
		printTable(p, i, fmt.Sprintf("%s, step %s", r.Composition, s.Name), table)
	}
}

func (e *Edition) outcome() string {
	var w words
	w.add(e.Target, "target")
	w.add(e.Withdrawn, "withdrawn")
	w.add(e.Regressed > 0, terminal.Count(e.Regressed, "XR")+" regressed")
	w.add(e.LeftUnhealthy && e.Regressed == 0, "an XR left it Unhealthy")
	w.add(e.RolledBack, "rolled back")
	w.add(e.Reverted, "reverted")
	w.add(len(e.ProvenFor) > 0, "proven for "+strings.Join(e.ProvenFor, " and "))
	w.add(len(e.SoakingFor) > 0, "soaking for "+strings.Join(e.SoakingFor, " and "))
	w.add(len(w) == 0 && e.Ran, "superseded")
	w.add(len(w) == 0, "no XR remembers it")
	return strings.Join(w, ", ")
}

// Print writes a table for each step of each XR.
func (r *MovesReport) Print(p *terminal.Printer) {
	for i, xr := range r.XRs {
		table := [][]string{{"  EDITION", "SINCE", "REVISION", "HEALTHY FOR", "OUTCOME"}}
		for i, m := range xr.Moves {
			healthyFor := none
			if m.HealthySeconds > 0 {
				healthyFor = duration.HumanDuration(time.Duration(m.HealthySeconds) * time.Second)
			}
			table = append(table, []string{"  " + string(m.Edition), instant(m.At), cmp.Or(m.Revision, none), healthyFor, m.outcome(i == 0)})
		}
		printTable(p, i, fmt.Sprintf("%s, step %s", xr.title, xr.Step), table)
	}
}

func (m Move) outcome(isPresent bool) string {
	var w words
	w.add(m.Created, "created on it")
	w.add(isPresent, "runs it")
	w.add(m.Health != "", m.Health)
	w.add(!m.RegressedAt.IsZero(), "regressed at "+instant(m.RegressedAt))
	w.add(m.LeftUnhealthy, "left it Unhealthy")
	w.add(!isPresent && m.WasHealthy && !m.LeftUnhealthy, "was Healthy")
	w.add(m.RolledBack, "rolled back")
	w.add(m.Reverted, "reverted")
	return cmp.Or(strings.Join(w, ", "), none)
}

type words []string

func (w *words) add(applies bool, text string) {
	if applies {
		*w = append(*w, text)
	}
}

func printTable(p *terminal.Printer, index int, title string, table [][]string) {
	if index > 0 {
		p.Linef("")
	}
	p.Styledf(terminal.Bold, "%s", title)
	p.Table(table)
}

func instant(t time.Time) string {
	if t.IsZero() {
		return none
	}
	return t.UTC().Format(time.RFC3339)
}
