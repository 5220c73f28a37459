package convert_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/command/convert"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/testutil/schematest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// A sample is an archive in testdata. Its comment is the reason, and may name a flag. Its files are "before", "after" and "messages".
type sample struct {
	path    string
	archive *txtar.Archive
	options convert.Options
	before  []byte
}

func eachSample(t *testing.T, test func(*testing.T, sample)) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no samples")
	}
	versions := []dispatch.Version{v1.New(time.Minute), v2.New(time.Minute)}
	dispatcher, err := dispatch.New(versions[:1])
	noFiles, fleetErr := fleet.New(nil)
	if err := errors.Join(err, fleetErr); err != nil {
		t.Fatal(err)
	}
	runner := &pipeline.Runner{Resolver: &steps.Resolver{Dispatcher: dispatcher, Fleet: noFiles}}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			version := v1.New(time.Minute)
			if bytes.Contains(archive.Comment, []byte("--to v2")) {
				version = v2.New(time.Minute)
			}
			test(t, sample{path: path, archive: archive, before: archive.Files[0].Data, options: convert.Options{
				Choose: func(*manifest.Document) convert.Version {
					checker, _ := steps.CheckerFor(versions, version.Name, inputcheck.Surroundings{})
					return convert.Version{Name: version.Name, Checker: checker, IsAskedFor: version.Name != "v1"}
				},
				CallsIncumbent: convert.NewComparer(runner).CallsIncumbent,
				Function:       "function-versioned", EnvironmentFunction: "function-environment-configs",
				NameTemplates: bytes.Contains(archive.Comment, []byte("--name-templates")),
			}})
		})
	}
}

func messages(f *convert.File) string {
	var text strings.Builder
	fmt.Fprintln(&text, f.Outcome)
	for _, m := range f.Errors {
		fmt.Fprintln(&text, "error:", m)
	}
	for _, m := range f.Warnings {
		fmt.Fprintln(&text, "warning:", m)
	}
	return text.String()
}

func TestSamples(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		t.Helper()
		f := s.options.File("before", s.before)
		got := txtar.Format(&txtar.Archive{Comment: s.archive.Comment, Files: []txtar.File{
			s.archive.Files[0], {Name: "after", Data: []byte(f.Text)}, {Name: "messages", Data: []byte(messages(f))},
		}})
		if *update {
			if err := os.WriteFile(s.path, got, 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(txtar.Format(s.archive)), string(got)); diff != "" {
			t.Errorf("%s-want +got:\n%s", s.archive.Comment, diff)
		}
	})
}

func TestASecondRunChangesNothing(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		t.Helper()
		if first := s.options.File("before", s.before); first.Outcome != convert.Refused {
			if second := s.options.File("after", []byte(first.Text)); second.Outcome != convert.Unchanged || second.Text != first.Text {
				t.Errorf("%s%s", messages(second), cmp.Diff(first.Text, second.Text))
			}
		}
	})
}

func TestTheSchemaAcceptsWhatIsConverted(t *testing.T) {
	schema := schematest.New(t, "v1", "v2")
	eachSample(t, func(t *testing.T, s sample) {
		t.Helper()
		for _, c := range s.options.File("before", s.before).Conversions {
			if err := schema.Validate(c.After.Map()); err != nil && !s.options.NameTemplates {
				t.Error(err)
			}
		}
	})
}

func TestAFileKeepsTheWayItWasSaved(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		}
	}
	ways := map[string]func(string) string{
		"CRLF":           crlf,
		"CR":             strings.NewReplacer("\n", "\r").Replace,
		"ByteOrderMark":  func(text string) string { return "\ufeff" + text },
		"UTF16LE":        utf16(unicode.LittleEndian),
		"UTF16BE":        utf16(unicode.BigEndian),
		"NoFinalNewline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	}
	eachSample(t, func(t *testing.T, s sample) {
		t.Helper()
		clean := s.options.File("before", s.before)
		if clean.Outcome == convert.Refused {
			clean.Text = string(s.before)
		}
		for name, save := range ways {
			path := filepath.Join(t.TempDir(), "before")
			if err := os.WriteFile(path, []byte(save(string(s.before))), 0o640); err != nil {
				t.Fatal(err)
			}
			f := s.options.File(path, []byte(save(string(s.before))))
			f.Write()
			got, _ := os.ReadFile(path)
			if diff := cmp.Diff(messages(clean)+save(clean.Text), strings.ReplaceAll(messages(f), path, "before")+string(got)); diff != "" {
				t.Errorf("%s: -want +got:\n%s", name, diff)
			}
		}
	})
}

// restyle gives a value's nodes random styles and numbered comments.
func restyle(r *rand.Rand, n *yaml.Node, inFlow bool, comments *int) {
	comment := func() string {
		if inFlow || r.IntN(4) > 0 {
			return ""
		}
		*comments++
		return fmt.Sprintf("# note %d é", *comments)
	}
	if n.Kind == yaml.ScalarNode && n.Tag == "!!str" && n.Style == 0 {
		n.Style = []yaml.Style{0, 0, 0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle}[r.IntN(5)]
	} else if n.Kind != yaml.ScalarNode && r.IntN(6) == 0 {
		n.Style, inFlow = yaml.FlowStyle, true
	}
	if n.Kind == yaml.MappingNode {
		pairs := slices.Collect(slices.Chunk(n.Content, 2))
		r.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		n.Content = slices.Concat(pairs...)
		for _, pair := range pairs {
			if pair[0].HeadComment = comment(); pair[1].Kind == yaml.ScalarNode {
				pair[1].LineComment = comment()
			}
		}
	}
	for _, child := range n.Content {
		restyle(r, child, inFlow, comments)
	}
}

func TestStyleMakesNoDifference(t *testing.T) {
	notes := func(text string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`# note \d+ é`).FindAllString(text, -1)))
	}
	eachSample(t, func(t *testing.T, s sample) {
		t.Helper()
		for _, c := range s.options.File("before", s.before).Conversions {
			for seed := range uint64(25) {
				text := restyled(t, c.Before, rand.New(rand.NewPCG(seed, 0)))
				f := s.options.File("restyled", text)
				if strings.Contains(messages(f), "cannot add to spec.pipeline while it is written in brackets") {
					continue
				}
				if f.Outcome != convert.Changed {
					t.Fatalf("seed %d: %s%s", seed, messages(f), text)
				}
				if diff := cmp.Diff(c.After.Map(), f.Conversions[0].After.Map()) + cmp.Diff(notes(string(text)), notes(f.Text)); diff != "" {
					t.Fatalf("seed %d: -want +got:\n%s\n%s\nbecame\n%s", seed, diff, text, f.Text)
				}
			}
		}
	})
}

func restyled(t *testing.T, d *manifest.Document, r *rand.Rand) []byte {
	t.Helper()
	var root yaml.Node
	if err := root.Encode(d.Map()); err != nil {
		t.Fatal(err)
	}
	restyle(r, &root, false, new(0))
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	if encoder.SetIndent(2 + r.IntN(4)); r.IntN(2) == 0 {
		encoder.CompactSeqIndent()
	}
	if err := encoder.Encode(&root); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestWriteLeavesAFileThatSomeoneElseChanged(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		t.Helper()
		path := filepath.Join(t.TempDir(), "file")
		f := s.options.File(path, s.before)
		if err := os.WriteFile(path, []byte("edited"), 0o644); err != nil {
			t.Fatal(err)
		}
		f.Write()
		if got, _ := os.ReadFile(path); string(got) != "edited" || f.Outcome == convert.Changed {
			t.Errorf("the outcome is %s, and the file holds:\n%s", f.Outcome, got)
		}
	})
}
