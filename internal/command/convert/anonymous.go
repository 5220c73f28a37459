package convert

import (
	"fmt"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/rewrite"
)

const anonymousAdvice = "this template has no name, so Crossplane has not marked its resources and no function could find them. " +
	"That takes two changes. First run convert --name-templates, apply the result, and let every XR reconcile. Then run convert again"

// anonymousTemplates returns the indexes of the templates in spec.resources that have no name.
func anonymousTemplates(d *manifest.Document) []int {
	var indexes []int
	templates := d.At("spec", "resources")
	for i := 0; templates.Index(i).Exists(); i++ {
		// A name of the wrong type is left for the check of the input to report.
		if name := templates.Index(i).At("name").Decode(); name == nil || name == "" {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// nameTemplates names each anonymous template after its index, which is the key that this function would give its resource.
func (c *converter) nameTemplates() bool {
	taken := map[string]bool{}
	for template := range c.At("spec", "resources").Items() {
		taken[template.At("name").Text()] = true
	}
	anonymous := anonymousTemplates(c.Document)
	for _, i := range anonymous {
		name := fmt.Sprintf("resource-%d", i)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("resource-%d-%d", i, n)
		}
		c.Set(spec("resources").Index(i).Field("name"), rewrite.Text(name), "")
	}
	return len(anonymous) > 0
}
