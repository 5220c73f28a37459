package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// This file holds back resources that cannot be created yet. A resource that exists is never held back, because
// Crossplane would delete it.
//
// A template may depend on a later one, and readiness is known only once a template has run. So the first run holds back
// every new resource whose template has dependsOn. If some of them turn out to have nothing to wait for, the templates
// run again. Once all resources exist, one run is enough.

// errHeldBack stops the patches of a resource that cannot be created yet.
var errHeldBack = errors.New("held back")

// holds records what one run has held back.
type holds struct {
	anyHeldBack bool
	heldNames   map[string]bool
	heldLoops   []string // They are held back as a whole, so their items are not known.
	// unsetLoops have dependsOn, and a source that is not set. The source may come from one of their dependencies.
	unsetLoops []*template
	// undecidedLoops has the names of both kinds of loop.
	undecidedLoops map[string]bool
	// waiting are the targets that dependsOn holds back.
	waiting []*patchTarget
	// withheldKeys are left out of the answer, whoever has composed them.
	withheldKeys []string
}

func (r *run) holdBack(why error) error {
	r.anyHeldBack = true
	r.warn(fmt.Errorf("%w, so nothing is created for it yet", why))
	return errHeldBack
}

func (h *holds) noteHeldBack(target *patchTarget) {
	if h.heldNames == nil {
		h.heldNames = map[string]bool{}
	}
	target.heldBack, h.heldNames[target.name] = true, true
}

func (h *holds) noteLoopWithoutItems(t *template, heldBack bool) {
	switch {
	case heldBack:
		h.heldLoops = append(h.heldLoops, t.Name)
	case len(t.dependsOn) > 0:
		h.unsetLoops = append(h.unsetLoops, t)
	default:
		return
	}
	if h.undecidedLoops == nil {
		h.undecidedLoops = map[string]bool{}
	}
	h.undecidedLoops[t.Name] = true
}

func (r *run) isHeldBack(name string) bool {
	return r.heldNames[name] || r.names.IsItemOfAny(r.undecidedLoops, name)
}

// unreadyTemplates returns the names of the templates that others must wait for. A template that composes nothing, because
// it is switched off or is a loop with no items, is not among them.
func (r *run) unreadyTemplates() map[string]bool {
	unready := map[string]bool{}
	for _, loop := range r.heldLoops {
		unready[loop] = true
	}
	for _, target := range r.targets {
		if target.heldBack || !target.exists || target.observed.IsBeingDeleted() || r.composed[target.key].ready != fnv1.Ready_READY_TRUE {
			unready[target.Name] = true
		}
	}
	// A loop whose source is not set may still get items, until its own dependencies are ready.
	unsetLoopsAfter := map[string][]string{}
	for _, loop := range r.unsetLoops {
		for _, name := range loop.dependsOn {
			unsetLoopsAfter[name] = append(unsetLoopsAfter[name], loop.Name)
		}
	}
	for queue := slices.Collect(maps.Keys(unready)); len(queue) > 0; queue = queue[1:] {
		for _, loop := range unsetLoopsAfter[queue[0]] {
			if !unready[loop] {
				unready[loop], queue = true, append(queue, loop)
			}
		}
	}
	return unready
}

// waitingTemplates yields one target of each template that dependsOn holds back, with the names that it must wait for.
func (r *run) waitingTemplates(yield func(*patchTarget, []string) bool) {
	if len(r.waiting) == 0 {
		return
	}
	unready := r.unreadyTemplates()
	for i, target := range r.waiting {
		if i > 0 && r.waiting[i-1].template == target.template {
			continue
		}
		awaited := slices.DeleteFunc(slices.Clone(target.dependsOn), func(name string) bool { return !unready[name] })
		slices.Sort(awaited)
		if !yield(target, slices.Compact(awaited)) {
			return
		}
	}
}

// findUnblocked returns the templates that were held back although their dependencies are ready, or nil if there are none.
func (r *run) findUnblocked() map[*template]bool {
	var unblocked map[*template]bool
	for target, awaited := range r.waitingTemplates {
		if len(awaited) > 0 {
			continue
		}
		if unblocked == nil {
			unblocked = map[*template]bool{}
		}
		unblocked[target.template] = true
	}
	return unblocked
}

// reportWaiting says what each template waits for. It names only templates, so the message stays the same while a loop's
// items become ready, and cannot show a key that is a secret.
func (r *run) reportWaiting() {
	reasons := map[*template]string{}
	for target, awaited := range r.waitingTemplates {
		for i, name := range awaited {
			awaited[i] = strconv.Quote(name)
		}
		reasons[target.template] = fmt.Sprintf("it waits for %s to be ready", strings.Join(shortened(awaited), ", "))
		whole := &patchTarget{template: target.template}
		_ = r.holdBack(r.errorAt(whole, target.at.Field("dependsOn"), errors.New(reasons[target.template])))
	}
	for _, target := range r.waiting {
		r.traceTemplate(target, reasons[target.template])
	}
}
