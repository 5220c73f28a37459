// Package cluster reads a fleet from a Kubernetes API server, and writes the label and the pins that stop a rollout.
//
// It uses only client-go's clientcmd, rest, dynamic and pager packages. The discovery and restmapper packages would link all of
// k8s.io/api into the server, so this package reads the API's own list of resources.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // A kubeconfig that works with kubectl may name this provider.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const (
	crossplaneAPI = "apiextensions.crossplane.io/v1"

	pageSize = 500
	// parallelRequests is how many requests are in flight at once.
	parallelRequests = 8
)

// A Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	// Context is the name of the kubeconfig's context. It is empty in a pod that uses its service account.
	Context string

	rest      *rest.RESTClient
	dynamic   dynamic.Interface
	resources memo[string, []metav1.APIResource] // By apiVersion.
}

// Connect finds the cluster as kubectl does, and checks that it answers and has Crossplane. Both arguments may be empty.
func Connect(ctx context.Context, kubeconfig, contextName string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = kubeconfig, nil, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig names a cluster: set KUBECONFIG, or give --kubeconfig or --context")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	raw, _ := loader.RawConfig() // ClientConfig has just loaded it.

	config = dynamic.ConfigFor(config)
	config.QPS, config.WarningHandler, config.UserAgent = -1, rest.NoWarnings{}, FieldManager
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &deadlines{next: next} })
	c := &Client{Context: cmp.Or(contextName, raw.CurrentContext)}
	if c.rest, err = rest.UnversionedRESTClientFor(config); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	c.dynamic = dynamic.New(c.rest)
	if err := c.check(ctx); err != nil {
		return nil, fmt.Errorf("cannot read the cluster at %s (context %q): %w", config.Host, c.Context, err)
	}
	return c, nil
}

func (c *Client) check(ctx context.Context) error {
	_, err := c.resource(ctx, crossplaneAPI, "Composition")
	switch {
	case isNoSuchKind(err):
		return errors.New("it has no Compositions, so Crossplane is not installed there")
	case apierrors.IsUnauthorized(err):
		return errors.New("it does not accept your credentials: log in again")
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("it does not answer")
	}
	return err
}

// A resource is how the API serves one version of a kind.
type resource struct {
	kschema.GroupVersionResource
	kind       string
	namespaced bool
}

func (r resource) isSecret() bool { return r.Group == "" && r.Resource == "secrets" }

var validAPIVersion = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/)?[a-z0-9][a-z0-9-]*$`)

func (c *Client) resource(ctx context.Context, apiVersion, kind string) (resource, error) {
	served, err := c.resources.get(apiVersion, func() ([]metav1.APIResource, error) { return c.discover(ctx, apiVersion) })
	if err != nil {
		return resource{}, err
	}
	for _, r := range served {
		if isSubresource := strings.Contains(r.Name, "/"); r.Kind == kind && !isSubresource {
			return resource{kschema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(r.Name), kind, r.Namespaced}, nil
		}
	}
	return resource{}, &NoSuchKindError{APIVersion: apiVersion, Kind: kind}
}

// discover returns the resources of an apiVersion, or none if the cluster does not serve it.
func (c *Client) discover(ctx context.Context, apiVersion string) ([]metav1.APIResource, error) {
	// The apiVersion comes from an XR or a function, and goes into a path.
	if !validAPIVersion.MatchString(apiVersion) {
		return nil, nil
	}
	prefix := "/apis"
	if manifest.Group(apiVersion) == "" {
		prefix = "/api"
	}
	body, err := c.rest.Get().AbsPath(prefix, apiVersion).SetHeader("Accept", "application/json").Do(ctx).Raw()
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var list metav1.APIResourceList
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, fmt.Errorf("its answer is not that of a Kubernetes API server: %w", err)
	}
	return list.APIResources, nil
}

// A query is one object, if it has a name, or else one list. An empty namespace stands for all.
type query struct {
	resource
	namespace, name, selector string
}

func (c *Client) run(ctx context.Context, q query) ([]*manifest.Document, error) {
	if q.name == "" {
		return c.list(ctx, q)
	}
	if len(rest.IsValidPathSegmentName(q.name)) > 0 {
		return nil, nil // No object can have that name.
	}
	object, err := c.dynamic.Resource(q.GroupVersionResource).Namespace(q.namespace).Get(ctx, q.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, explain(err, "get", q)
	}
	d, err := newDocument(object)
	return []*manifest.Document{d}, err
}

func (c *Client) list(ctx context.Context, q query) ([]*manifest.Document, error) {
	// If a page expires, the pager lists everything again in one request.
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := c.dynamic.Resource(q.GroupVersionResource).Namespace(q.namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		return packPage(page)
	})
	list, _, err := pages.List(ctx, metav1.ListOptions{LabelSelector: q.selector, Limit: pageSize})
	if apierrors.IsNotFound(err) {
		return nil, &NoSuchKindError{APIVersion: q.GroupVersion().String(), Kind: q.kind}
	}
	if err != nil {
		return nil, explain(err, "list", q)
	}
	return documentsIn(list)
}
