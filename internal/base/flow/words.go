package flow

import (
	"index/suffixarray"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// PublicWords is text that is no secret wherever it turns up: what the steps' inputs spell out, the XR's name and namespace, and the
// XR's field names outside its status. It tells an ordinary map key from one that may have been made from a secret.
type PublicWords struct {
	text     string
	searches atomic.Int64
	index    func() *suffixarray.Index
}

// NewPublicWords collects the words of an XR and some inputs. It leaves out the data of any Secret in them.
func NewPublicWords(xr wire.Value, inputs ...wire.Value) *PublicWords {
	var text strings.Builder
	text.WriteString(xr.At("metadata", "name").Text() + "\x00" + xr.At("metadata", "namespace").Text() + "\x00")
	collect(&text, xr.At("metadata"), false)
	collect(&text, xr.At("spec"), false)
	for _, input := range inputs {
		collect(&text, input, true)
	}
	w := &PublicWords{text: text.String()}
	w.index = sync.OnceValue(func() *suffixarray.Index { return suffixarray.New([]byte(w.text)) })
	return w
}

func collect(text *strings.Builder, v wire.Value, withValues bool) {
	if withValues && v.Kind() == wire.String {
		text.WriteString(v.Text() + "\x00")
	}
	for item := range v.Items() {
		collect(text, item, withValues)
	}
	for key, below := range v.Fields() {
		text.WriteString(key + "\x00")
		collect(text, below, withValues && (!IsSecretData(key) || v.At("kind").Text() != "Secret"))
	}
}

// Contain reports whether a word is public. It may be part of a longer text, as a key is part of a field path or an expression.
func (w *PublicWords) Contain(word string) bool {
	// Building the index costs as much as some hundreds of plain searches.
	const plainSearches = 500
	if word == "" || w.searches.Add(1) <= plainSearches {
		return strings.Contains(w.text, word)
	}
	return len(w.index().Lookup([]byte(word), 1)) > 0
}
