package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

// replay sends every stored request again, and returns the answers that are not the released or corrected ones.
func (a *archive) replay(ctx context.Context) ([]change, error) {
	changes := make([]change, len(a.records))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range a.records {
		group.Go(func() error {
			name, _, _ := strings.Cut(r.ID, "/")
			got, err := a.subjects[name].frozenAnswer(ctx, r.Request)
			if err != nil {
				return fmt.Errorf("cannot replay %s: %w", r.ID, err)
			}
			changes[i] = change{r.ID, a.answerBefore(nil, r), got}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(changes, func(c change) bool { return bytes.Equal(c.before, c.after) }), nil
}

// frozenAnswer returns the part of the subject's answer that must never change.
func (s subject) frozenAnswer(ctx context.Context, request json.RawMessage) (json.RawMessage, error) {
	req := &fnv1.RunFunctionRequest{}
	if err := protojson.Unmarshal(request, req); err != nil {
		return nil, err
	}
	rsp, err := s.function.RunFunction(ctx, req)
	if err != nil {
		return nil, err
	}
	return stableJSON(versiontest.Frozen(rsp))
}

// stableJSON gives the same text for equal messages, which protojson alone does not.
func stableJSON(m proto.Message) (json.RawMessage, error) {
	text, err := protojson.Marshal(m)
	if err != nil {
		return nil, err
	}
	var plain any
	if err := json.Unmarshal(text, &plain); err != nil {
		return nil, err
	}
	return json.Marshal(plain)
}

// unrecordedSets lists the sets that have no records yet, as SUBJECT/SET.
func (a *archive) unrecordedSets() []string {
	var sets []string
	for name, s := range a.subjects {
		for set := range s.sets {
			if !hasItem(a.checksums, name+"/"+set) {
				sets = append(sets, name+"/"+set)
			}
		}
	}
	slices.Sort(sets)
	return sets
}

// recordNewSets never touches a set that has been recorded.
func (a *archive) recordNewSets(ctx context.Context, progress io.Writer) error {
	for _, set := range a.unrecordedSets() {
		records, err := a.generate(ctx, set)
		if err != nil {
			return fmt.Errorf("cannot record %s: %w", set, err)
		}
		text, err := encodeLines(records)
		if err != nil {
			return err
		}
		if err := writeCompressed(a.setFile(set), text); err != nil {
			return err
		}
		a.checksums = append(a.checksums, item{set, checksum(text)})
		if err := writeList(filepath.Join(a.dir, checksumsFile), a.checksums); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(progress, "%s: %d records\n", set, len(records)); err != nil {
			return err
		}
	}
	return nil
}

func (a *archive) generate(ctx context.Context, set string) ([]record, error) {
	subjectName, setName, _ := strings.Cut(set, "/")
	s := a.subjects[subjectName]
	requests, err := s.sets[setName](ctx)
	if err != nil {
		return nil, err
	}
	var records []record
	names, seen := map[string]bool{}, map[string]bool{}
	for _, req := range requests {
		if names[req.Name] {
			return nil, fmt.Errorf("two requests have the name %q", req.Name)
		}
		names[req.Name] = true
		r := record{ID: set + "/" + req.Name}
		if r.Request, err = stableJSON(req.Request); err != nil {
			return nil, err
		}
		// Different seeds often start with the same request, and one record of it is enough.
		key := string(r.Request)
		if seen[key] {
			continue
		}
		seen[key] = true
		if r.Answer, err = s.frozenAnswer(ctx, r.Request); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}
