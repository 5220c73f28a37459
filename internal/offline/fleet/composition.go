package fleet

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Composition is a Composition or a CompositionRevision. Whatever its mode, it is read as a pipeline.
type Composition struct {
	*manifest.Document

	XRAPIVersion, XRKind string
	Steps                []*Step

	// Revision is the revision itself, or the one that Crossplane would make.
	Revision *structpb.Struct

	fleet  *Fleet
	files  []string // Where it counts as being, to find the nearest of several.
	number float64  // A revision's spec.revision.
	parent string   // The name of a revision's Composition.
	clash  error    // Set if it cannot be told from a different one of the same name.
}

// A Step is one step of a pipeline.
type Step struct {
	Name string `json:"step"`
	// FunctionRef has the last part of Package's repository, if the step has that in its place.
	FunctionRef struct {
		Name string `json:"name"`
	} `json:"functionRef"`
	Package string `json:"function"` // Crossplane 2.5 has this field.

	Credentials  []Credential `json:"credentials"`
	Requirements struct {
		Resources []RequiredResource `json:"requiredResources"`
		Schemas   []RequiredSchema   `json:"requiredSchemas"`
	} `json:"requirements"`

	Input *structpb.Struct `json:"-"`
	// At and InputAt are the paths of the step and of its input in the Composition.
	At, InputAt fieldpath.Path `json:"-"`
}

// A Credential is a Secret that a step is given.
type Credential struct {
	Name      string `json:"name"`
	SecretRef *struct {
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	} `json:"secretRef"`
}

// A RequiredResource selects resources that a step needs. The Composition may declare it, or the function may ask for it.
type RequiredResource struct {
	Key         string            `json:"requirementName"`
	APIVersion  string            `json:"apiVersion"`
	Kind        string            `json:"kind"`
	Namespace   string            `json:"namespace"`
	Name        string            `json:"name"`
	MatchLabels map[string]string `json:"matchLabels"`
}

// A RequiredSchema is a kind whose schema the Composition declares that a step needs.
type RequiredSchema struct {
	Key        string `json:"requirementName"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// InputField returns a top-level field of the step's input.
func (s *Step) InputField(name string) wire.Value { return wire.Read(s.Input).At(name) }

// InputMap returns a copy of the step's input, or nil.
func (s *Step) InputMap() map[string]any {
	input, _ := wire.Read(s.Input).Decode().(map[string]any)
	return input
}

// PackageOf returns the package of the function that a step calls, or "" if its Function is not given.
func (c *Composition) PackageOf(step *Step) string {
	if step.Package != "" {
		return step.Package
	}
	if function := c.fleet.Get(packageGroup+"/v1", "Function", "", step.FunctionRef.Name); function != nil {
		return function.At("spec", "package").Text()
	}
	return ""
}

// PackageName returns the last part of a package's repository, such as function-auto-ready.
func PackageName(reference string) string {
	repository, _, _ := strings.Cut(reference, "@")
	name, _, _ := strings.Cut(repository[strings.LastIndex(repository, "/")+1:], ":")
	return name
}

// Read reads a Composition or a revision, which need not be one of the fleet's.
func (f *Fleet) Read(d *manifest.Document) (*Composition, error) {
	c := &Composition{
		Document:     d,
		fleet:        f,
		XRAPIVersion: d.At("spec", "compositeTypeRef", "apiVersion").Text(),
		XRKind:       d.At("spec", "compositeTypeRef", "kind").Text(),
	}
	c.number, _ = d.At("spec", "revision").Decode().(float64)
	read := c.readPipeline
	if oldmode.UsedBy(d) {
		read = c.readResources
	}
	if err := c.readEnvironment(); err != nil {
		return nil, err
	}
	if err := read(); err != nil {
		return nil, err
	}
	var err error
	c.Revision, err = c.asRevision()
	return c, err
}

func specPath() fieldpath.Path { return fieldpath.Path{}.Field("spec") }

func (c *Composition) readPipeline() error {
	var steps []Step
	if err := c.Into(&steps, "spec", "pipeline"); err != nil {
		return err
	}
	for i, step := range steps {
		step.At = specPath().Field("pipeline").Index(i)
		step.InputAt = step.At.Field("input")
		step.FunctionRef.Name = cmp.Or(step.FunctionRef.Name, PackageName(step.Package))
		value := c.At("spec", "pipeline").Index(i).At("input").Decode()
		input, isObject := value.(map[string]any)
		if !isObject && value != nil {
			return &manifest.Error{Position: c.Locate(step.InputAt), Message: "a step's input must be an object"}
		}
		if err := c.addStep(&step, input); err != nil {
			return err
		}
	}
	return nil
}

// readResources reads a Composition with "mode: Resources" as one step. Its spec has the same fields as our input.
func (c *Composition) readResources() error {
	input := oldmode.Input(c.Document)
	input["apiVersion"], input["kind"] = v1beta1.APIVersion, v1beta1.Kind
	return c.addStep(&Step{Name: "resources", At: specPath(), InputAt: specPath()}, input)
}

// readEnvironment reads spec.environment as a step of function-environment-configs, which has replaced that field.
func (c *Composition) readEnvironment() error {
	spec := c.Map("spec", "environment")
	if delete(spec, "patches"); len(spec) == 0 {
		return nil
	}
	at := specPath().Field("environment")
	input := map[string]any{"apiVersion": envconfig.Group + "/v1beta1", "spec": spec}
	return c.addStep(&Step{Name: "spec.environment", At: at, InputAt: at}, input)
}

func (c *Composition) addStep(step *Step, input map[string]any) (err error) {
	if input != nil {
		step.Input, err = wire.Pack(input)
	}
	c.Steps = append(c.Steps, step)
	return err
}

func (c *Composition) asRevision() (*structpb.Struct, error) {
	if c.IsRevision() {
		return c.Object, nil
	}
	labels := c.Map("metadata", "labels")
	if labels == nil {
		labels = map[string]any{}
	}
	labels[lookup.CompositionNameLabel] = c.Name
	return wire.Pack(map[string]any{
		"apiVersion": crossplaneGroup + "/v1",
		"kind":       revisionKind,
		"metadata":   map[string]any{"name": c.Name + "-next", "labels": labels},
		"spec":       c.Map("spec"),
	})
}

// IsRevision reports whether c is a CompositionRevision.
func (c *Composition) IsRevision() bool { return c.Kind == revisionKind }

// CompositionName returns the name of the Composition that c is, or is a revision of.
func (c *Composition) CompositionName() string {
	return cmp.Or(c.parent, c.Name)
}

func (c *Composition) selectsEnvironment() bool {
	return slices.ContainsFunc(c.Steps, func(step *Step) bool {
		return manifest.Group(step.InputField("apiVersion").Text()) == envconfig.Group
	})
}

// InputPosition returns the position of a field in a step's input.
func (c *Composition) InputPosition(step *Step, path fieldpath.Path) manifest.Position {
	return c.Locate(slices.Concat(step.InputAt, path))
}
