package manifest

import (
	"bytes"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	// In all the files of one run, aliases may expand to baseAliasBytes, plus aliasBytesPerByte for each byte that is read.
	baseAliasBytes    = 16 << 20
	aliasBytesPerByte = 32

	// Each value counts as its text plus valueBytes.
	valueBytes = 16
	// maxSize is where counting stops, so that sizes cannot overflow.
	maxSize = 1 << 50
)

// An aliasBudget limits the memory that YAML aliases expand to. A few lines of them can stand for billions of values.
// A nil budget allows no alias.
type aliasBudget struct {
	mu             sync.Mutex
	allowed, spent int64

	// The document whose aliases are largest gets the blame. Documents are parsed in parallel, so which of them
	// happened to cross the limit would differ from run to run.
	largest   int64
	largestAt Position
}

func newAliasBudget() *aliasBudget { return &aliasBudget{allowed: baseAliasBytes} }

// grow adds the share of a file that has been read.
func (b *aliasBudget) grow(fileBytes int) { b.allowed += aliasBytesPerByte * int64(fileBytes) }

// spend reports whether the aliases in a piece's tree may be expanded. It measures them without expanding them.
func (b *aliasBudget) spend(p *piece, tree *yaml.Node) (bool, error) {
	if bytes.IndexByte(p.text, '*') < 0 {
		return true, nil
	}
	m := measurement{sizes: map[*yaml.Node]int64{}}
	m.size(tree)
	switch {
	case m.loop != nil:
		return false, &Error{Position: p.position(m.loop.Line, m.loop.Column), Message: "this anchor contains itself"}
	case m.aliased == 0 || b == nil:
		return m.aliased == 0, nil
	}
	at := p.position(m.first.Line, m.first.Column)
	b.mu.Lock()
	defer b.mu.Unlock()
	if m.aliased > b.largest || (m.aliased == b.largest && at.File == b.largestAt.File && at.Line < b.largestAt.Line) {
		b.largest, b.largestAt = m.aliased, at
	}
	b.spent = min(b.spent+m.aliased, maxSize)
	return b.spent <= b.allowed, nil
}

// err returns an error if a piece has been refused.
func (b *aliasBudget) err() error {
	if b.spent <= b.allowed {
		return nil
	}
	return &Error{
		Position: b.largestAt,
		Message:  fmt.Sprintf("aliases expand to more than %d MiB in all the files together, and most in this document", b.allowed>>20),
	}
}

// A measurement adds up what the aliases in one tree expand to.
type measurement struct {
	sizes   map[*yaml.Node]int64 // Of the anchors that have been passed.
	aliased int64
	first   *yaml.Node // The first alias.
	loop    *yaml.Node // An alias inside its own anchor.
}

// size returns the size of a node, with its aliases expanded.
func (m *measurement) size(node *yaml.Node) int64 {
	if node.Kind == yaml.AliasNode {
		size, isComplete := m.sizes[node.Alias]
		if !isComplete {
			m.loop = node
		}
		if m.first == nil {
			m.first = node
		}
		m.aliased = min(m.aliased+size, maxSize)
		return size
	}
	size := int64(valueBytes + len(node.Value))
	for _, below := range node.Content {
		size = min(size+m.size(below), maxSize)
	}
	if node.Anchor != "" {
		m.sizes[node] = size
	}
	return size
}
