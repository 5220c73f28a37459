// Package fakeapi is as much of a Kubernetes API server as package cluster uses: discovery, paged lists, gets, and patches of
// labels and annotations. The end-to-end tests use the real one.
package fakeapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A Server serves the objects that it was given, each in its own apiVersion only.
type Server struct {
	*httptest.Server

	mu        sync.Mutex
	kinds     map[string]*kind // By apiVersion/plural.
	forbidden []string
	requests  []string
}

type kind struct {
	metav1.APIResource
	apiVersion string
	objects    []*unstructured.Unstructured
}

// Start starts a Server on loopback. It serves Crossplane's kinds, those that XRDs define, and those of the documents.
func Start(documents []*manifest.Document) *Server {
	s := &Server{kinds: map[string]*kind{}}
	for _, name := range []string{"Composition", "CompositionRevision", "CompositeResourceDefinition"} {
		s.kind("apiextensions.crossplane.io/v1", name)
	}
	s.kind("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig")
	s.kind("apiextensions.k8s.io/v1", "CustomResourceDefinition")
	s.kind("v1", "Secret").Namespaced = true
	s.Put(documents)
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

func (s *Server) kind(apiVersion, name string) *kind {
	plural := strings.ToLower(name) + "s"
	key := apiVersion + "/" + plural
	if s.kinds[key] == nil {
		s.kinds[key] = &kind{APIResource: metav1.APIResource{Name: plural, Kind: name}, apiVersion: apiVersion}
	}
	return s.kinds[key]
}

// Put adds objects, or replaces those of the same names.
func (s *Server) Put(documents []*manifest.Document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range documents {
		k := s.kind(d.APIVersion, d.Kind)
		k.Namespaced = k.Namespaced || d.Namespace != ""
		object := &unstructured.Unstructured{Object: d.Map()}
		if i, exists := k.find(d.Namespace, d.Name); exists {
			k.objects[i] = object
		} else {
			k.objects = slices.Insert(k.objects, i, object)
		}
		if d.Kind == "CompositeResourceDefinition" {
			apiVersion := d.At("spec", "group").Text() + "/" + d.At("spec", "versions").Index(0).At("name").Text()
			s.kind(apiVersion, d.At("spec", "names", "kind").Text())
		}
	}
}

func (k *kind) find(namespace, name string) (int, bool) {
	return slices.BinarySearchFunc(k.objects, name, func(o *unstructured.Unstructured, name string) int {
		return cmp.Or(cmp.Compare(o.GetNamespace(), namespace), cmp.Compare(o.GetName(), name))
	})
}

// Forbid refuses the requests that start with one of the prefixes, as Requests spells them. It replaces the earlier prefixes.
func (s *Server) Forbid(prefixes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forbidden = prefixes
}

// Requests returns the requests for objects since its last call, such as "list buckets", "list buckets shop" or
// "get secrets shop/login".
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return slices.Sorted(slices.Values(requests))
}

// WriteKubeconfig writes a kubeconfig whose only context, which is the current one, leads to s.
func (s *Server) WriteKubeconfig(path, context string) error {
	return os.WriteFile(path, fmt.Appendf(nil, `{"current-context": %q,
		"contexts": [{"name": %[1]q, "context": {"cluster": %[1]q}}],
		"clusters": [{"name": %[1]q, "cluster": {"server": %[2]q}}]}`, context, s.URL), 0o600)
}

// objectPath cannot tell a Namespace from the start of a longer path, so Namespaces can only be listed.
var objectPath = regexp.MustCompile(`^/(?:api/(v1)|apis/([^/]+/[^/]+))(?:/namespaces/([^/]+))?(?:/([^/]+)(?:/([^/]+))?)?$`)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	code, body := s.answer(r)
	if code != http.StatusOK && body == nil {
		body = failure(code, nil)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // The client reports a broken answer.
}

func failure(code int, details *metav1.StatusDetails) any {
	return metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure,
		Code: int32(code), Message: http.StatusText(code), Details: details, //nolint:gosec // An HTTP status is small.
	}
}

func (s *Server) answer(r *http.Request) (int, any) {
	parts := objectPath.FindStringSubmatch(r.URL.Path)
	if parts == nil {
		return http.StatusNotFound, nil
	}
	apiVersion, namespace, plural, name := parts[1]+parts[2], parts[3], parts[4], parts[5]
	if plural == "" {
		return s.discover(apiVersion)
	}
	verb := strings.ToLower(r.Method)
	if name == "" {
		verb = "list"
	}
	request := strings.TrimSpace(verb + " " + plural + " " + strings.Trim(namespace+"/"+name, "/"))
	s.requests = append(s.requests, request)
	k := s.kinds[apiVersion+"/"+plural]
	switch {
	case slices.ContainsFunc(s.forbidden, func(prefix string) bool { return strings.HasPrefix(request, prefix) }):
		return http.StatusForbidden, nil
	case k == nil:
		return http.StatusNotFound, nil
	case verb == "list":
		return k.list(r, namespace)
	}
	i, exists := k.find(namespace, name)
	switch {
	case !exists:
		return http.StatusNotFound, nil
	case verb == "patch":
		return patch(r, k.objects[i])
	}
	return http.StatusOK, k.objects[i].Object
}

func (s *Server) discover(apiVersion string) (int, any) {
	list := metav1.APIResourceList{GroupVersion: apiVersion}
	for _, k := range s.kinds {
		if k.apiVersion == apiVersion {
			list.APIResources = append(list.APIResources, metav1.APIResource{Name: k.Name + "/status", Kind: k.Kind}, k.APIResource)
		}
	}
	if list.APIResources == nil {
		return http.StatusNotFound, nil
	}
	return http.StatusOK, list
}

func (k *kind) list(r *http.Request, namespace string) (int, any) {
	selector, err := labels.Parse(r.FormValue("labelSelector"))
	if err != nil {
		return http.StatusBadRequest, nil
	}
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	next, _ := strconv.Atoi(r.FormValue("continue"))
	items, metadata := []any{}, map[string]any{}
	for ; next < len(k.objects) && (limit == 0 || len(items) < limit); next++ {
		if o := k.objects[next]; (namespace == "" || o.GetNamespace() == namespace) && selector.Matches(labels.Set(o.GetLabels())) {
			items = append(items, o.Object)
		}
	}
	if next < len(k.objects) {
		metadata["continue"] = strconv.Itoa(next)
	}
	return http.StatusOK, map[string]any{"apiVersion": k.apiVersion, "kind": k.Kind + "List", "metadata": metadata, "items": items}
}
