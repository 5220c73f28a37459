package diff

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

func xrNamed(name string) *fleet.XR {
	return &fleet.XR{Title: name, Document: &manifest.Document{Name: name}}
}

func comment(entries ...Entry) string {
	var out strings.Builder
	Comment{NewReport(entries)}.Print(terminal.NewPrinter(&out))
	return out.String()
}

// outsideCode returns the HTML that a comment becomes, less its code blocks.
func outsideCode(t *testing.T, markdown string) string {
	t.Helper()
	var page strings.Builder
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := converter.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`(?s)<pre><code.*?</code></pre>`).ReplaceAllString(page.String(), "CODE")
}

// entriesWith puts text in every place of a report that users can fill.
func entriesWith(text string) []Entry {
	return []Entry{
		{XR: xrNamed(text), Notes: []string{text}, Changes: []compare.Change{
			{Type: compare.ResourceDeleted, Resource: text, Kind: text},
			{Type: compare.ResourceAdded, Resource: text, Kind: text},
			{Type: compare.FieldChanged, Resource: text, Kind: text, Path: text, Before: text, After: map[string]any{text: text}},
		}},
		{XR: xrNamed(text), Err: errors.New(text)},
	}
}

func TestUsersTextStaysTextInAComment(t *testing.T) {
	want := outsideCode(t, comment(entriesWith("harmless")...))
	workflowCommand := regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[|\r`)
	for _, text := range []string{
		"```", "````", "~~~", "a\n```\n@everyone", "a\r```\r# Title", "</details><img src=x>", "</code></pre>", "[link](https://example.org)",
		"::error::x", " ::stop-commands::x", "\u00a0::error::x", "a\n::add-mask::x", "a ##[error]x", strings.Repeat("`", 5*maxLine),
	} {
		got := comment(entriesWith(text)...)
		if page := outsideCode(t, got); page != want {
			t.Errorf("%.40q changed the comment outside its code blocks:\n%s", text, page)
		}
		if workflowCommand.MatchString(got) {
			t.Errorf("%q would start a workflow command:\n%s", text, got)
		}
	}
}

func TestACommentIsCutToFit(t *testing.T) {
	for _, filler := range []string{"x", "界", "\x1b", "`"} {
		for _, length := range []int{70, maxComment} {
			var entries []Entry
			for i := range 1 + 20_000/length {
				entries = append(entries, entriesWith(fmt.Sprint(i, "x", strings.Repeat(filler, length)))...)
				entries[2*i].XR = xrNamed(fmt.Sprint("xr-", i))
			}
			got := comment(entries...)
			if len(got) > maxComment || (length < maxLine && len(got) < maxComment*9/10) {
				t.Errorf("with %d of %q, the comment has %d bytes", length, filler, len(got))
			}
			page := outsideCode(t, got)
			if strings.Count(page, "CODE") != 5 || strings.Count(page, "</details>") != 3 || strings.Contains(page, "xr-") {
				t.Errorf("with %d of %q, a section is lost or left open:\n%.1000s", length, filler, page)
			}
			if length < maxLine && !strings.Contains(page, "more lines.") {
				t.Errorf("with %d of %q, the comment does not say that it was cut", length, filler)
			}
		}
	}
}
