package main

import "testing"

// The examples that are left out run other programs.
func TestTheExamplesPassTheirTests(t *testing.T) {
	if out, log, status := runProgram(t, "test", "example", "--exclude", "example/{own-logic,go-templating}"); status != 0 || log != "" {
		t.Errorf("exit status %d:\n%s%s", status, out, log)
	}
}
