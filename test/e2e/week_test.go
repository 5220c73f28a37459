//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

// A week is a busy team's, with a soak of seconds in place of a day.
type week struct {
	*scenario

	approved    string // The line of the wave "bank".
	frozenUntil time.Time
}

func productionKeepsUpWithAnEditEachDay(s *scenario) {
	fn, w := s.installOurs(), &week{scenario: s, approved: "approved: none"}
	s.startProvider()
	s.publish(w.input("sunday"))
	canary, prod, bank := s.create("canary", isCanary), s.create("prod"), s.create("bank")
	awaitAll(s.created, "sunday", "RolledOut", "Healthy")
	for _, a := range s.created {
		a.protectParts()
	}

	w.goodDay("monday", func() {
		awaitAll([]*app{canary, prod}, "monday", "RolledOut", "Healthy")
		bank.stays("sunday", "AwaitingApproval")
	})

	s.t.Log("A freeze starts, and two edits come close together. The canary proves both.")
	w.frozenUntil = time.Now().Add(2 * time.Hour)
	w.goodDay("tuesday-early", func() { canary.await("tuesday-early", "RolledOut", "Healthy") })
	w.goodDay("tuesday", func() {
		canary.await("tuesday", "RolledOut", "Healthy")
		if left := canary.record().list("earlier")[0]; left.at("healthySeconds") == nil || left.at("healthySeconds").(float64) < healthyFor.Seconds() {
			s.t.Errorf("the canary did not finish its soak: %v", left)
		}
		time.Sleep(healthyFor + time.Second)
		prod.stays("monday", "AwaitingWindow")
	})

	s.t.Log("The freeze ends. Production takes what is proven, while the canary is busy with the next edit.")
	w.frozenUntil = time.Time{}
	canary.labelPart("db", stalledLabel, "true")
	w.goodDay("wednesday", func() {
		canary.await("wednesday", "RolledOut", "Progressing")
		prod.await("tuesday", "AwaitingHealth", "Healthy")
		canary.labelPart("db", stalledLabel, "false")
		awaitAll([]*app{canary, prod}, "wednesday", "RolledOut", "Healthy")
	})

	s.t.Log("An edit is bad, and the function restarts. A new XR in production starts on what is proven.")
	s.publish(w.input("bad"))
	canary.await("bad", "RolledOut", "Unhealthy")
	fn.crash(s.t)
	added := s.create("prod-new")
	for _, a := range []*app{added, prod} {
		a.stays("wednesday", "AwaitingHealth")
	}
	if generation := added.parts()["db"].Generation; generation != "1" {
		s.t.Errorf("the new XR's part is at generation %s", generation)
	}

	s.t.Log("The fix comes with the approval that status offers, and with a short freeze.")
	w.approved = parse(s.t, "%s", s.status(0, "-o", "json")).text("compositions[0].waves[1].approval.line")
	w.frozenUntil = time.Now().Add(3 * healthyFor)
	w.goodDay("friday", func() {
		awaitAll([]*app{canary, prod, added}, "friday", "RolledOut", "Healthy")
		bank.await("wednesday", "AwaitingApproval", "Healthy")
	})
}

func (w *week) input(mark string) string {
	gate := fmt.Sprintf("after: {wave: canary, healthyFor: %s}", healthyFor)
	input := w.builtInInput(mark) + fmt.Sprintf(`rollout:
  waves:
  - {name: canary, include: {selector: {matchLabels: {scenario: %s, stage: dev}}}, skipWindow: true, finishSoak: true}
  - {name: bank, include: {names: [bank]}, %s, %s}
  - {name: rest, %[2]s}
`, w.name, gate, w.approved)
	if !w.frozenUntil.IsZero() {
		input += fmt.Sprintf(`  window: {except: [{from: "2020-01-01", until: %q}]}`, w.frozenUntil.UTC().Format(time.RFC3339))
	}
	return input
}

// goodDay forecasts an edit, applies it, and lets the day pass. Each XR must have made the moves that were forecast for the
// next hour, in that order. The machine may be busy, so a move may come late, but not early.
func (w *week) goodDay(mark string, pass func()) {
	w.t.Helper()
	file := filepath.Join(w.t.TempDir(), "composition.json")
	write(w.t, file, []byte(asJSON(w.composition(w.input(mark)))))
	forecast, before := parse(w.t, "%s", w.status(0, "--forecast", "--to-composition", file, "-o", "json")), map[*app]int{}
	for _, a := range w.created {
		before[a] = a.moves()
	}
	w.publish(w.input(mark))
	pass()

	for _, a := range w.created {
		rows := forecast.list("xrs")
		i := slices.IndexFunc(rows, func(row object) bool { return row.text("name") == a.appName })
		if i < 0 {
			w.t.Fatalf("%s: the forecast lacks %s: %v", mark, a.appName, forecast)
		}
		want := slices.DeleteFunc(rows[i].list("moves"), func(m object) bool { return time.Until(w.timeAt(m, "at")) > time.Hour })
		got := append([]object{a.record()}, a.record().list("earlier")...)[:a.moves()-before[a]]
		slices.Reverse(got)
		agrees := slices.EqualFunc(want, got, func(forecast, made object) bool {
			late := w.timeAt(made, "since").Sub(w.timeAt(forecast, "at"))
			w.t.Logf("%s: %s took %s, %v after the forecast", mark, a.appName, made.text("edition"), late)
			return forecast.text("edition") == made.text("edition") && late >= -forecastSlack
		})
		if !agrees {
			w.t.Errorf("%s: the forecast for %s was %v, but its moves were %v", mark, a.appName, rows[i], got)
		}
	}
}

// forecastSlack allows for the time that a forecast gives a provider, which is more than ours needs.
const forecastSlack = 2 * time.Second

func (w *week) timeAt(o object, path string) time.Time {
	w.t.Helper()
	at, err := time.Parse(time.RFC3339, o.text(path))
	if err != nil {
		w.t.Fatalf("%v: %v", o, err)
	}
	return at
}

// record returns the record on the app's only part.
func (a *app) record() object {
	a.t.Helper()
	part, err := a.one(a.t, testAPI, a.composed, a.selector())
	if err != nil {
		a.t.Fatal(err)
	}
	return parse(a.t, "%s", part.text("metadata.annotations["+editionKey+"]"))
}

func (a *app) moves() int {
	moves, _ := a.record().at("moves").(float64)
	return int(moves)
}
