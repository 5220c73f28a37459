package cache

import "testing"

func TestDropsTheLeastRecentlyUsed(t *testing.T) {
	const bytes = 1000
	c := New[string](3 * (bytes + 1 + entryBytes))
	for _, key := range []string{"a", "b", "c"} {
		c.Add([]byte(key), key, bytes)
	}
	c.Get([]byte("a"))
	c.Add([]byte("d"), "d", bytes)
	c.Add([]byte("huge"), "huge", 4*bytes)
	for key, want := range map[string]string{"a": "a", "b": "", "c": "c", "d": "d", "huge": ""} {
		if got, ok := c.Get([]byte(key)); got != want || ok != (want != "") {
			t.Errorf("Get(%q) = %q, %t, want %q", key, got, ok, want)
		}
	}
}
