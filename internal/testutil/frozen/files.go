package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// extension is that of a compressed file with one JSON value on each line.
const extension = ".jsonl.gz"

// An item is a line "NAME: TEXT" in a list.
type item struct{ name, text string }

// readList returns no items if the file does not exist.
func readList(file string) ([]item, error) {
	content, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var items []item
	for line := range strings.Lines(string(content)) {
		name, text, _ := strings.Cut(line, ":")
		name, text = strings.TrimSpace(name), strings.TrimSpace(text)
		switch {
		case name == "" && text == "":
			continue
		case name == "" || text == "":
			return nil, fmt.Errorf("%s: the line %q must have a name, a colon and some text", file, strings.TrimSpace(line))
		case hasItem(items, name):
			return nil, fmt.Errorf("%s: %s is listed twice", file, name)
		}
		items = append(items, item{name, text})
	}
	return items, nil
}

func hasItem(items []item, name string) bool {
	return slices.ContainsFunc(items, func(i item) bool { return i.name == name })
}

func writeList(file string, items []item) error {
	var text []byte
	for _, i := range items {
		text = fmt.Appendf(text, "%s: %s\n", i.name, i.text)
	}
	return writeFile(file, text)
}

func readCompressed(file string) ([]byte, error) {
	compressed, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func writeCompressed(file string, text []byte) error {
	var compressed bytes.Buffer
	w, err := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	if err != nil {
		return err
	}
	if _, err := w.Write(text); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return writeFile(file, compressed.Bytes())
}

func writeFile(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o600)
}

func decodeLines[T any](text []byte) ([]T, error) {
	var values []T
	for line := range bytes.Lines(text) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, fmt.Errorf("line %d: %w", len(values)+1, err)
		}
		values = append(values, v)
	}
	return values, nil
}

func encodeLines[T any](values []T) ([]byte, error) {
	var text bytes.Buffer
	for _, v := range values {
		if err := json.NewEncoder(&text).Encode(v); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}
