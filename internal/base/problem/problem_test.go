package problem

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"claimRef", "compositionRef", "compositionUpdatePolicy", "host", "id", "region", "sizeGB", "tags", "tier"}
	for name, want := range map[string]string{
		"regoin": "region", "teir": "tier", "tag": "tags", "SIZEGB": "sizeGB", "size": "sizeGB", "compositonRef": "compositionRef",
		"retentionPolicyArn": "", "port": "", "ip": "", "className": "", "comp": "", "": "",
	} {
		if got := Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
