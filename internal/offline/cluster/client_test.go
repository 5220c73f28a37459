package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

func TestAnExpiredPageIsNoFailure(t *testing.T) {
	const resources = `{"resources": [{"name": "compositions", "kind": "Composition"}, {"name": "parts", "kind": "Part"}]}`
	list := func(next string, names ...string) string {
		for i, name := range names {
			names[i] = fmt.Sprintf(`{"apiVersion": "example.org/v1", "kind": "Part", "metadata": {"name": %q}}`, name)
		}
		return fmt.Sprintf(`{"apiVersion": "example.org/v1", "kind": "PartList", "metadata": {"continue": %q}, "items": [%s]}`,
			next, strings.Join(names, ","))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case !strings.HasSuffix(r.URL.Path, "/parts"):
			fmt.Fprint(w, resources)
		case r.FormValue("continue") != "":
			w.WriteHeader(http.StatusGone)
			fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}`)
		case r.FormValue("limit") != "":
			fmt.Fprint(w, list("more", "a"))
		default:
			fmt.Fprint(w, list("", "a", "b"))
		}
	}))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server.URL + "'}}]}"
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := cluster.Connect(t.Context(), kubeconfig, "")
	if err != nil {
		t.Fatal(err)
	}
	found, err := client.NewReader(t.Context(), noProgress{}).Find(fleet.RequiredResource{APIVersion: "example.org/v1", Kind: "Part"})
	if len(found) != 2 || err != nil {
		t.Errorf("got %v and the error %v, want a and b", found, err)
	}
}
