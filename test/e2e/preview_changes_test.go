//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// changes say what happened at each place. They are worked out here from two dumps, with no code of diff's.
type changes map[place]string

// A place is a field, or with no path a whole resource. The XR's own fields have no resource.
type place struct{ XR, Resource, Kind, Path string }

const (
	wasDeleted     = "deleted"
	wasLeftRunning = "left running"
	wasAdded       = "added"
	unset          = "(unset)"
)

const keyAnnotation = "metadata.annotations[crossplane.io/composition-resource-name]"

// A dump is what kubectl printed.
type dump struct {
	text    []byte
	objects []object
}

func titleOf(xr object) string {
	return path.Join(xr.text("metadata.namespace"), xr.text("metadata.name"))
}

func referencesOf(xr object) []object {
	return slices.Concat(xr.list("spec.resourceRefs"), xr.list("spec.crossplane.resourceRefs"))
}

func (d dump) xrs() []object {
	return slices.DeleteFunc(slices.Clone(d.objects), func(o object) bool { return len(referencesOf(o)) == 0 })
}

// resources returns the composed resources that an XR refers to, by key.
func (d dump) resources(xr object) map[string]object {
	resources := map[string]object{}
	for _, ref := range referencesOf(xr) {
		for _, o := range d.objects {
			if o.text("kind") == ref.text("kind") && o.text("metadata.name") == ref.text("name") {
				resources[o.text(keyAnnotation)] = o
			}
		}
	}
	return resources
}

// find returns the object with the same UID as another, or nil.
func (d dump) find(other object) object {
	if i := slices.IndexFunc(d.objects, func(o object) bool { return o.text("metadata.uid") == other.text("metadata.uid") }); i >= 0 {
		return d.objects[i]
	}
	return nil
}

func changesBetween(before, after dump) changes {
	c := changes{}
	for _, xr := range before.xrs() {
		title, now := titleOf(xr), after.find(xr)
		c.addFields(place{XR: title}, statusFields(xr), statusFields(now))
		old, current := before.resources(xr), after.resources(now)
		for key, resource := range old {
			switch at := (place{XR: title, Resource: key, Kind: resource.text("kind")}); {
			case current[key].text("metadata.uid") == resource.text("metadata.uid"):
				c.addFields(at, resourceFields(resource), resourceFields(current[key]))
				delete(current, key)
			case after.find(resource) != nil:
				c[at] = wasLeftRunning
			default:
				c[at] = wasDeleted
			}
		}
		for key, resource := range current {
			c.addResource(place{XR: title, Resource: key, Kind: resource.text("kind")}, resource)
			// A nested XR has no name until it exists, so diff calls it by its parent and its key.
			for innerKey, inner := range after.resources(resource) {
				c.addResource(place{XR: title + " > " + key, Resource: innerKey, Kind: inner.text("kind")}, inner)
			}
		}
	}
	return c
}

func (c changes) addResource(at place, resource object) {
	c[at] = wasAdded
	c.addFields(at, nil, resourceFields(resource))
}

func (c changes) addFields(at place, before, after map[string]string) {
	for _, at.Path = range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[at.Path] != after[at.Path] {
			c[at] = transition(before[at.Path], after[at.Path])
		}
	}
}

func transition(before, after string) string {
	return cmp.Or(before, unset) + " to " + cmp.Or(after, unset)
}

func statusFields(xr object) map[string]string {
	fields := map[string]string{}
	flatten(fields, "status.summary", xr.at("status.summary"))
	return fields
}

// bookkeeping matches the fields that Crossplane, the function and the test itself write for their own use.
var bookkeeping = regexp.MustCompile(`crossplane\.io/|^spec\.(ping|crossplane|composition|resourceRefs)`)

func resourceFields(resource object) map[string]string {
	fields := map[string]string{}
	for _, top := range []string{"spec", "data", "metadata.labels", "metadata.annotations"} {
		flatten(fields, top, resource.at(top))
	}
	maps.DeleteFunc(fields, func(path, _ string) bool { return bookkeeping.MatchString(path) })
	return fields
}

// flatten adds each scalar below a value to fields, as JSON.
func flatten(fields map[string]string, path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			if strings.Contains(key, ".") {
				flatten(fields, path+"["+key+"]", field)
			} else {
				flatten(fields, path+"."+key, field)
			}
		}
	case []any:
		for i, item := range value {
			flatten(fields, fmt.Sprintf("%s[%d]", path, i), item)
		}
	default:
		fields[path] = asJSON(value)
	}
}

func asJSON(value any) string {
	if value == nil {
		return ""
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// A prediction is the JSON report of diff.
type prediction struct{ object }

// changes returns what will have changed once every XR has had its turn. Where diff saw a live value, that is what changes.
func (p prediction) changes() changes {
	return predictedBy(slices.Concat(p.list("changes"), p.list("live")))
}

// changesAtFirst returns what changes as soon as an edit is applied to a Composition that rolls out edits.
func (p prediction) changesAtFirst() changes {
	reasons, moved, held := p.reasons(), p.changes(), predictedBy(p.list("notHeldBack"))
	maps.DeleteFunc(moved, func(at place, _ string) bool { return reasons[at.XR] != "RolledOut" })
	maps.DeleteFunc(held, func(at place, _ string) bool { return reasons[at.XR] == "RolledOut" })
	maps.Copy(moved, held)
	return moved
}

func predictedBy(list []object) changes {
	c := changes{}
	for _, change := range list {
		at := place{Resource: change.text("resource"), Kind: change.text("kind"), Path: change.text("path")}
		for _, body := range change.list("bodies") {
			for _, at.XR = range xrsOf(body) {
				c.addResource(at, body.at("object").(map[string]any))
			}
		}
		for _, at.XR = range xrsOf(change) {
			switch {
			case change.at("leftRunning") == true:
				c[at] = wasLeftRunning
			case change.text("type") == "ResourceDeleted":
				c[at] = wasDeleted
			case change.text("type") != "ResourceAdded":
				c[at] = transition(asJSON(change.at("before")), asJSON(change.at("after")))
			}
		}
	}
	return c
}

func xrsOf(groups ...object) (titles []string) {
	for _, group := range groups {
		for _, title := range group.at("xrs").([]any) {
			titles = append(titles, title.(string))
		}
	}
	return titles
}

func (p prediction) failing() []string { return xrsOf(p.list("failures")...) }

func (p prediction) blocked() []string { return xrsOf(p.list("editions[0].blocked")...) }

// reasons returns the reason that each XR gets just after the edit.
func (p prediction) reasons() map[string]string {
	reasons := map[string]string{}
	for _, group := range p.list("editions[0].reasons") {
		for _, title := range xrsOf(group) {
			reasons[title] = group.text("reason")
		}
	}
	return reasons
}

// finalReasons returns the reason that each XR has once it has had its turn.
func (p prediction) finalReasons() map[string]string {
	reasons := p.reasons()
	for title := range reasons {
		if reasons[title] = "RolledOut"; slices.Contains(p.blocked(), title) {
			reasons[title] = "Blocked"
		}
	}
	return reasons
}
