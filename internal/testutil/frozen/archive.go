package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// The files of an archive.
const (
	checksumsFile   = "released.txt"    // A line "SUBJECT/SET: SHA-256" for each set of records.
	correctionsFile = "corrections.txt" // A line "NAME: REASON" for each correction, oldest first.
	recordsDir      = "records"
	correctionsDir  = "corrections"
)

// A record is a request with its released answer.
type record struct {
	ID      string          `json:"id"` // SUBJECT/SET/NAME.
	Request json.RawMessage `json:"request"`
	Answer  json.RawMessage `json:"answer"`
}

// An archive is a folder of records and corrections.
type archive struct {
	dir         string
	subjects    map[string]subject
	checksums   []item
	records     []record
	corrections []*correction
}

// openArchive reads an archive. It fails if a released set was altered or removed, or if no test would use a file.
func openArchive(dir string, subjects map[string]subject) (*archive, error) {
	a := &archive{dir: dir, subjects: subjects}
	var err error
	if a.checksums, err = readList(filepath.Join(dir, checksumsFile)); err != nil {
		return nil, err
	}
	for _, set := range a.checksums {
		if err := a.readSet(set.name, set.text); err != nil {
			return nil, err
		}
	}
	if err := a.readCorrections(); err != nil {
		return nil, err
	}
	return a, a.checkEveryFileIsUsed()
}

func (a *archive) setFile(set string) string { return filepath.Join(a.dir, recordsDir, set+extension) }

func (a *archive) readSet(set, wantChecksum string) error {
	if _, ok := a.subjects[path.Dir(set)]; !ok {
		return fmt.Errorf("no test uses the records of %s, because subjects.go has no subject %q", set, path.Dir(set))
	}
	text, err := readCompressed(a.setFile(set))
	if err != nil {
		return fmt.Errorf("cannot read the released records of %s, which must never be removed: %w", set, err)
	}
	if checksum(text) != wantChecksum {
		return fmt.Errorf("a released record of %s was altered or removed: restore %s", set, a.setFile(set))
	}
	records, err := decodeLines[record](text)
	if err != nil {
		return fmt.Errorf("cannot decode the records of %s: %w", set, err)
	}
	a.records = append(a.records, records...)
	return nil
}

func checksum(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

func (a *archive) checkEveryFileIsUsed() error {
	var used []string
	for _, set := range a.checksums {
		used = append(used, a.setFile(set.name))
	}
	for _, c := range a.corrections {
		used = append(used, a.correctionFile(c.name))
	}
	check := func(file string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !entry.IsDir() && !slices.Contains(used, file) {
			return fmt.Errorf("no test uses %s, because it is in neither %s nor %s", file, checksumsFile, correctionsFile)
		}
		return err
	}
	return errors.Join(
		filepath.WalkDir(filepath.Join(a.dir, recordsDir), check),
		filepath.WalkDir(filepath.Join(a.dir, correctionsDir), check),
	)
}

// showRecord prints a record as YAML, followed by what each correction changes in its answer.
func (a *archive) showRecord(w io.Writer, id string) error {
	i := slices.IndexFunc(a.records, func(r record) bool { return r.ID == id })
	if i < 0 {
		return fmt.Errorf("there is no record %q", id)
	}
	text, err := yaml.Marshal(a.records[i])
	if err != nil {
		return err
	}
	var out strings.Builder
	out.Write(text)
	for _, c := range a.corrections {
		if answer, ok := c.answers[id]; ok {
			fmt.Fprintf(&out, "\nThe correction %s changes %s\n", c.name, change{id, a.answerBefore(c, a.records[i]), answer})
		}
	}
	_, err = io.WriteString(w, out.String())
	return err
}
