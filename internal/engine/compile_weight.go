package engine

// codeWeight is about how many bytes the regular and CEL expressions take.
func (c *compiler) codeWeight() int { return c.transforms.Weight + c.expressionWeight }

// programWeight estimates, from above, the memory that the program keeps.
func (c *compiler) programWeight(raw map[string]any) int {
	const segment = 40
	return weigh(raw, false) + c.codeWeight() + c.baseWeight + segment*c.segments + c.program.lookahead.writes.weight()
}

// weigh estimates what is kept of a part of the input. Values are kept as they
// are. Of the rest, each item of a list becomes a struct that knows its place.
func weigh(v any, isValue bool) int {
	const goMap, member, compiledItem = 400, 64, 700
	weight := 0
	switch v := v.(type) {
	case string:
		weight = len(v) + len(v)/8
	case []any:
		if weight = len(v) * compiledItem; isValue {
			weight = (len(v) + 1) * member
		}
		for _, item := range v {
			weight += weigh(item, isValue)
		}
	case map[string]any:
		for key, item := range v {
			weight += weigh(item, isValue || holdsValue(key))
			if isValue {
				weight += member + len(key)
			}
		}
		if isValue {
			weight += goMap
		}
	}
	return weight
}

func holdsValue(key string) bool {
	switch key {
	case "base", "value", "map", "result", "fallbackValue", "include", "exclude":
		return true
	}
	return false
}

func (t *writeTree) weight() int {
	const nodeBytes = 500
	if t == nil {
		return 0
	}
	weight := nodeBytes + t.anyChild.weight()
	for _, child := range t.children {
		weight += child.weight()
	}
	return weight
}
