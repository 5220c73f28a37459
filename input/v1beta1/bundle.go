package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BundleKind is the kind of a Bundle.
const BundleKind = "Bundle"

// A Bundle lists the releases of a function, which become its logic versions.
// It is a file for the commands, and is never applied to a cluster. Its name is
// that of the Function.
//
// +kubebuilder:object:root=true
type Bundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec lists the releases.
	Spec BundleSpec `json:"spec"`
}

// A BundleSpec lists the releases of a function.
type BundleSpec struct {
	// Versions are the releases, oldest first.
	// +kubebuilder:validation:MinItems=1
	Versions []BundleVersion `json:"versions"`

	// DefaultVersion is run for XRs whose Composition chooses none. Changing it
	// would move all of those XRs at once.
	DefaultVersion string `json:"defaultVersion,omitempty"`
}

// A BundleVersion is one release. It has one of image, file and files.
type BundleVersion struct {
	// Name is what logicVersion calls this release. It always stands for the
	// same executable.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._+-]{0,62}$`
	Name string `json:"name"`

	// Image is an image or a Function package in a registry. Its entrypoint and
	// its environment variables are taken.
	Image string `json:"image,omitempty"`

	// File is the path of an executable, relative to the Bundle's file.
	File string `json:"file,omitempty"`

	// Files is like file, with one executable for each platform.
	Files []string `json:"files,omitempty"`

	// Args are given to the executable. As in a pod, they replace an image's
	// default arguments.
	Args []string `json:"args,omitempty"`

	// Env has defaults for the executable's environment variables. Those of the
	// server override them.
	Env map[string]string `json:"env,omitempty"`
}
