package cluster

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// A NoSuchKindError says that the cluster does not serve a kind in some version.
type NoSuchKindError struct{ APIVersion, Kind string }

func (e *NoSuchKindError) Error() string {
	return fmt.Sprintf("the cluster does not serve the kind %s of %s: its CRD, or that version, is not installed", e.Kind, e.APIVersion)
}

func isNoSuchKind(err error) bool { return errors.As(err, new(*NoSuchKindError)) }

// A ForbiddenError names a permission that the user lacks, in the terms of a Role.
type ForbiddenError struct {
	Verb      string
	Resource  string // With its API group, such as buckets.s3.aws.upbound.io.
	Namespace string // Empty for the whole cluster.
}

func (e *ForbiddenError) Error() string {
	where := "across the cluster"
	if e.Namespace != "" {
		where = "in the namespace " + e.Namespace
	}
	return fmt.Sprintf("forbidden: you need the permission to %s %s %s", e.Verb, e.Resource, where)
}

func isForbidden(err error) bool { return errors.As(err, new(*ForbiddenError)) }

func explain(err error, verb string, q query) error {
	if apierrors.IsForbidden(err) {
		return &ForbiddenError{Verb: verb, Resource: q.GroupResource().String(), Namespace: q.namespace}
	}
	return fmt.Errorf("cannot %s %s: %w", verb, q.GroupResource(), err)
}
