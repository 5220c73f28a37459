package cli

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

var updateReference = flag.Bool("update-reference", false, "rewrite the generated part of docs/reference.md")

// The end of docs/reference.md is made from the flags' help, and from the comments on the input's types.
func TestReferencePage(t *testing.T) {
	const file, marker = "../docs/reference.md", "<!-- The rest is generated: go test ./cli -run ReferencePage -update-reference -->\n"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), marker)
	want := head + marker + describeCommands(t) + describeFields(t)
	if *updateReference {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(page)); diff != "" {
		t.Errorf("%s is out of date. Its marker says how to update it. -want +got:\n%s", file, diff)
	}
}

// describeCommands lists a flag that several commands share only once.
func describeCommands(t *testing.T) string {
	t.Helper()
	parser, err := kong.New(&commandLine{}, kong.Vars{"version": ""}, kong.NoDefaultHelp())
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	usedBy := map[string][]string{}
	for _, command := range append([]*kong.Node{parser.Model.Node}, parser.Model.Children...) {
		for _, f := range command.Flags {
			if f.Hidden {
				continue
			}
			line := describeFlag(f)
			if usedBy[line] == nil {
				lines = append(lines, line)
			}
			usedBy[line] = append(usedBy[line], command.Name)
		}
	}
	var groups []string
	byGroup := map[string]string{}
	for _, line := range lines {
		group := "`" + strings.Join(usedBy[line], "`, `") + "`"
		if usedBy[line][0] == parser.Model.Name {
			group = "every command"
		}
		if byGroup[group] += line; !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	var text strings.Builder
	text.WriteString("\n## Commands\n\n")
	for _, command := range parser.Model.Children {
		fmt.Fprintf(&text, "- `%s`: %s\n", strings.TrimSuffix(command.Summary(), " [flags]"), command.Help)
	}
	text.WriteString("\n## Flags\n")
	for _, group := range groups {
		fmt.Fprintf(&text, "\nFor %s:\n\n%s", group, byGroup[group])
	}
	return text.String()
}

func describeFlag(f *kong.Flag) string {
	names := []string{"--" + f.Name}
	if !f.IsBool() {
		names[0] += "=" + strings.Trim(f.FormatPlaceHolder(), `"`)
	}
	for _, alias := range f.Aliases {
		names = append(names, "--"+alias)
	}
	if f.Short != 0 {
		names = append(names, "-"+string(f.Short))
	}
	for _, variable := range f.Envs {
		names = append(names, "$"+variable)
	}
	return fmt.Sprintf("- `%s`: %s\n", strings.Join(names, "`, `"), f.Help)
}

// describeFields lists the types of the files that users write. A field's comment starts with its name.
func describeFields(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("\n## Fields\n")
	for _, name := range []string{"resources", "pipeline", "rollout", "patch"} {
		file, err := parser.ParseFile(token.NewFileSet(), "../input/v1beta1/"+name+".go", nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				if fields, ok := spec.Type.(*ast.StructType); ok {
					fmt.Fprintf(&text, "\n### %s\n\n%s", spec.Name.Name, describeStruct(fields))
				}
			}
		}
	}
	return text.String()
}

var markerLine = regexp.MustCompile(`(?m)^\+.*$`)

func describeStruct(fields *ast.StructType) (text string) {
	for _, field := range fields.Fields.List {
		if len(field.Names) == 0 || field.Tag == nil {
			continue
		}
		name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		comment := strings.Join(strings.Fields(markerLine.ReplaceAllString(field.Doc.Text(), "")), " ")
		text += fmt.Sprintf("- `%s`%s\n", name, strings.TrimPrefix(comment, field.Names[0].Name))
	}
	return text
}
