package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A correction replaces released answers for one reason. Where several corrections change one answer, the last counts.
type correction struct {
	name, reason string
	answers      map[string]json.RawMessage // By the record's ID.
}

// A correctedAnswer is one line in a correction's file.
type correctedAnswer struct {
	ID     string          `json:"id"`
	Answer json.RawMessage `json:"answer"`
}

var correctionName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

func (a *archive) correctionFile(name string) string {
	return filepath.Join(a.dir, correctionsDir, name+extension)
}

func (a *archive) readCorrections() error {
	items, err := readList(filepath.Join(a.dir, correctionsFile))
	if err != nil {
		return err
	}
	for _, i := range items {
		text, err := readCompressed(a.correctionFile(i.name))
		if err != nil {
			return fmt.Errorf("cannot read the answers of the correction %s: %w", i.name, err)
		}
		lines, err := decodeLines[correctedAnswer](text)
		if err != nil {
			return fmt.Errorf("cannot decode the answers of the correction %s: %w", i.name, err)
		}
		c := &correction{name: i.name, reason: i.text, answers: map[string]json.RawMessage{}}
		for _, line := range lines {
			c.answers[line.ID] = line.Answer
		}
		a.corrections = append(a.corrections, c)
	}
	return nil
}

// answerBefore returns a record's answer with the corrections that come before end. With nil, all of them apply.
func (a *archive) answerBefore(end *correction, r record) json.RawMessage {
	answer := r.Answer
	for _, c := range a.corrections {
		if c == end {
			break
		}
		if corrected, ok := c.answers[r.ID]; ok {
			answer = corrected
		}
	}
	return answer
}

func (a *archive) indexOfCorrection(name string) int {
	return slices.IndexFunc(a.corrections, func(c *correction) bool { return c.name == name })
}

// changesBy lists the answers that a correction really changes.
func (a *archive) changesBy(name string) []change {
	i := a.indexOfCorrection(name)
	if i < 0 {
		return nil
	}
	var changes []change
	for _, r := range a.records {
		before := a.answerBefore(a.corrections[i], r)
		if after, ok := a.corrections[i].answers[r.ID]; ok && !bytes.Equal(before, after) {
			changes = append(changes, change{r.ID, before, after})
		}
	}
	return changes
}

// checkCorrections fails if a correction, or one of its answers, changes no record.
func (a *archive) checkCorrections() error {
	var errs []error
	for _, c := range a.corrections {
		unused := maps.Clone(c.answers)
		for _, change := range a.changesBy(c.name) {
			delete(unused, change.id)
		}
		switch {
		case len(unused) == len(c.answers):
			errs = append(errs, fmt.Errorf("the correction %s changes no recorded answer", c.name))
		case len(unused) > 0:
			errs = append(errs, fmt.Errorf("the correction %s has %d answers that change no record, such as %s: "+
				"run the command correct %[1]s again",
				c.name, len(unused), slices.Min(slices.Collect(maps.Keys(unused)))))
		}
	}
	return errors.Join(errs...)
}

// correct stores every answer that has changed under the named correction. An existing correction keeps its place in the
// list, and also its reason if none is given.
func (a *archive) correct(ctx context.Context, name, reason string) error {
	if !correctionName.MatchString(name) {
		return fmt.Errorf("the name %q may hold only lower-case letters, digits and hyphens", name)
	}
	if a.indexOfCorrection(name) < 0 {
		a.corrections = append(a.corrections, &correction{name: name, answers: map[string]json.RawMessage{}})
	}
	fromHere := a.corrections[a.indexOfCorrection(name):]
	if reason = strings.Join(strings.Fields(reason), " "); reason != "" {
		fromHere[0].reason = reason
	}
	if fromHere[0].reason == "" {
		return fmt.Errorf("the new correction %s needs a reason", name)
	}
	changes, err := a.replay(ctx)
	if err != nil {
		return err
	}
	for _, change := range changes {
		// If a later correction has this answer too, only that one's copy counts.
		holder := fromHere[0]
		for _, c := range fromHere {
			if _, ok := c.answers[change.id]; ok {
				holder = c
			}
		}
		holder.answers[change.id] = change.after
	}
	return a.writeCorrections(fromHere)
}

// writeCorrections writes the list, and the files of these corrections. It drops the answers that change nothing.
func (a *archive) writeCorrections(corrections []*correction) error {
	texts := map[string][]byte{}
	for _, c := range corrections {
		var lines []correctedAnswer
		for _, change := range a.changesBy(c.name) {
			lines = append(lines, correctedAnswer{change.id, change.after})
		}
		if len(lines) == 0 {
			return fmt.Errorf("the correction %s changes no recorded answer, so nothing was written", c.name)
		}
		var err error
		if texts[c.name], err = encodeLines(lines); err != nil {
			return err
		}
	}
	for name, text := range texts {
		if err := writeCompressed(a.correctionFile(name), text); err != nil {
			return err
		}
	}
	var items []item
	for _, c := range a.corrections {
		items = append(items, item{c.name, c.reason})
	}
	return writeList(filepath.Join(a.dir, correctionsFile), items)
}
