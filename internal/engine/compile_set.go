package engine

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// maxUses bounds the time spent expanding patch sets that contain nothing but other patch sets.
const maxUses = 10 * limit.Patches

// A setInProgress is a patch set that is being compiled. A patch refers to the set that
// it uses and does not copy it, so a use costs no memory however large the set is.
type setInProgress struct {
	patchSet
	measuring, measured bool
}

func (c *compiler) compileSets() {
	sets := make([]*setInProgress, len(c.input.PatchSets))
	for i, in := range c.input.PatchSets {
		at := fieldpath.At("patchSets").Index(i)
		switch {
		case in.Name == "":
			c.AlwaysRejectf(at, "name is required")
		case c.sets[in.Name] != nil:
			c.duplicate(at.Field("name"), "patch set", in.Name)
		}
		sets[i] = &setInProgress{patchSet: patchSet{name: in.Name}}
		c.sets[in.Name] = sets[i]
	}
	for i, in := range c.input.PatchSets {
		c.Owner = setOwner(in.Name)
		sets[i].patches = c.compilePatches(in.Patches, fieldpath.At("patchSets").Index(i).Field("patches"), setScope)
		for _, p := range sets[i].patches {
			p.setName = in.Name
		}
	}
	for _, s := range sets {
		c.measureSet(s)
	}
	c.Owner = ""
}

func (c *compiler) setNamed(name *string, at fieldpath.Path) *patchSet {
	switch {
	case name == nil || *name == "":
		c.AlwaysRejectf(at, "patchSetName is required for a patch of type PatchSet")
	case c.sets[*name] != nil:
		return &c.sets[*name].patchSet
	case len(c.sets) == 0 || len(c.Rejections) > 100: // Only 100 are shown, so skip the search for a similar name.
		c.AlwaysRejectf(at.Field("patchSetName"), "there is no patch set named %q", *name)
	default:
		c.AlwaysRejectf(at.Field("patchSetName"), "%s", problem.Unknown("patch set", *name, slices.Sorted(maps.Keys(c.sets))...))
	}
	return &patchSet{}
}

// measureSet counts the patches that a set expands to. It reports and breaks any cycle that it finds.
func (c *compiler) measureSet(s *setInProgress) {
	if s.measured {
		return
	}
	s.measuring = true
	for _, p := range s.patches {
		if p.set == nil || p.set.name == "" {
			continue
		}
		used := c.sets[p.set.name]
		if used.measuring {
			c.Owner = setOwner(s.name)
			c.AlwaysRejectf(p.at, "using patch set %q here makes a cycle", used.name)
			p.set = &patchSet{}
			continue
		}
		c.measureSet(used)
	}
	s.size, s.measuring, s.measured = measure(s.patches), false, true
}

func measure(patches []*patch) size {
	var total size
	for _, p := range patches {
		switch {
		case p.set == nil:
			total = total.plus(size{patches: 1})
		case p.set.size.patches == 0:
			total = total.plus(size{uses: 1})
		default:
			total = total.plus(p.set.size).plus(size{uses: 1})
		}
	}
	return total
}

func (s size) plus(t size) size {
	return size{patches: min(s.patches+t.patches, limit.Patches+1), uses: min(s.uses+t.uses, maxUses+1)}
}

// cost returns how much s counts towards limit.Patches.
func (s size) cost() int {
	const usesPerPatch = maxUses / limit.Patches
	return max(s.patches, (s.uses+usesPerPatch-1)/usesPerPatch)
}
