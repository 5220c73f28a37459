package terminal

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// invisible has characters of each kind: controls, direction marks, other format characters, separators, noncharacters and fillers.
const invisible = "\x00\x1b\r\t\u007f\u0085\u009b\u202e\u2066\u061c\u00ad\u200b\u200d\u2060\ufeff\U000e0041" +
	"\u2028\u2029\ufffe\ufdd0\U0010ffff\u3164"

func TestInvisibleCharactersAreEscaped(t *testing.T) {
	fromYAML := func(text []byte, into any) error { return yaml.Unmarshal(text, into) }
	formats := map[string]struct {
		print func(p *Printer, text string)
		parse func([]byte, any) error // Nil if the output is only for people.
	}{
		"Line":  {print: func(p *Printer, text string) { p.Linef("%s", text) }},
		"Table": {print: func(p *Printer, text string) { p.Table([][]string{{text, "b"}}) }},
		"Value": {print: func(p *Printer, text string) { p.write(Value(map[string]string{text: text})) }, parse: json.Unmarshal},
		"JSON":  {print: func(p *Printer, text string) { p.JSON(map[string]string{text: text}) }, parse: json.Unmarshal},
		"YAML":  {print: func(p *Printer, text string) { p.YAML(map[string]string{text: text}) }, parse: fromYAML},
	}
	for name, format := range formats {
		t.Run(name, func(t *testing.T) {
			for _, r := range invisible {
				// Left to itself, YAML would write these plain, in single quotes and as a block.
				for _, text := range []string{"é" + string(r), "é: " + string(r) + `\`, "é\n" + string(r) + "\n"} {
					var out strings.Builder
					format.print(NewPrinter(&out), text)
					if got := out.String(); !strings.Contains(got, "é") || strings.ContainsRune(got, r) {
						t.Errorf("%+q was printed as %+q", text, got)
					}
					if format.parse == nil {
						continue
					}
					var got map[string]string
					if err := format.parse([]byte(out.String()), &got); err != nil || got[text] != text {
						t.Errorf("%+q was read back as %+q (error: %v)", text, got, err)
					}
				}
			}
		})
	}
}

func TestYAMLLooksLikeThatOfKubernetes(t *testing.T) {
	value := map[string]any{
		"a10": []any{map[string]any{"b": []any{1e6, 0.5, 1e21, nil}}, []any{}, map[string]any{}},
		"a9":  []any{"yes", "010", "1:30", "2027-01-15", "two\nlines", "a: b", "", "é"},
		"b":   []any{strings.Repeat("long text ", 20) + "ends", strings.Repeat("quoted: text ", 20)},
	}
	want, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := EncodeYAML(value); err != nil || got != string(want) {
		t.Errorf("got (error: %v):\n%s\nwant:\n%s", err, got, want)
	}
}

func TestColourIsForTerminalsOnly(t *testing.T) {
	var piped, shown strings.Builder
	NewPrinter(&piped).Styledf(Red, "gone")
	(&Printer{out: &shown, colour: true}).Styledf(Red, "gone")
	if piped.String() != "gone\n" || shown.String() != "\x1b[31mgone\x1b[0m\n" {
		t.Errorf("got %q in a pipe and %q on a terminal", piped.String(), shown.String())
	}
}
