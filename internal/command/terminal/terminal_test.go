package terminal

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const (
	controls = "a\x1b[2J\r\t\u009b\u007f\u0085"
	hostile  = controls + "\u202eé"
)

func TestValuesStayText(t *testing.T) {
	for name, write := range map[string]func(*Printer){
		"Line":  func(p *Printer) { p.Linef("%s", hostile) },
		"Table": func(p *Printer) { p.Table([][]string{{hostile, "b"}}) },
		"JSON":  func(p *Printer) { p.JSON(map[string]string{hostile: hostile}) },
		"YAML":  func(p *Printer) { p.YAML(map[string]string{"a": controls + "é"}) },
	} {
		var out strings.Builder
		write(NewPrinter(&out))
		if got := out.String(); !strings.Contains(got, "é") || strings.ContainsAny(got, "\x1b\r\t\u009b\u007f\u0085\u202e") {
			t.Errorf("%s printed %q", name, got)
		}
	}
}

func TestEscapesReadBack(t *testing.T) {
	var fromJSON, fromYAML string
	text, err := EncodeYAML(hostile)
	if err := errors.Join(err, json.Unmarshal([]byte(Value(hostile)), &fromJSON), yaml.Unmarshal([]byte(text), &fromYAML)); err != nil {
		t.Fatal(err)
	}
	if fromJSON != hostile || fromYAML != hostile {
		t.Errorf("got %q from JSON and %q from YAML, want %q", fromJSON, fromYAML, hostile)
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
