package versiontest

// transforms returns a chain whose first link mostly suits the field that it reads.
func (g generator) transforms(from string) list {
	var first object
	switch {
	case g.chance(3):
		first = g.brokenTransform()
	case from == "spec.n":
		first = pick(g, g.math(), g.math(), g.convert(), g.textTransform())
	case from == "spec.s":
		first = pick(g, g.lookup(), g.lookup(), g.convert(), g.textTransform())
	case from == "spec.l" && g.chance(60):
		first = stringTransform("Join", "join", object{"separator": pick(g, ",", ", ", "", "é")})
	default:
		first = pick(g, g.textTransform(), g.textTransform(), g.textTransform(), g.convert())
	}
	chain := list{first}
	if first["type"] == "convert" && g.chance(30) {
		chain = append(chain, pick(g, g.math(), g.convert()))
	}
	if g.chance(35) {
		chain = append(chain, g.textTransform())
	}
	return chain
}

func stringTransform(kind, key string, setting any) object {
	return object{"type": "string", "string": object{"type": kind, key: setting}}
}

func (g generator) textTransform() object {
	switch g.IntN(8) {
	case 0, 1, 2:
		return stringTransform("Format", "fmt", pick(g, "%s", "%v", "%d", "%dGi", "%.1f", "%05d", "%q", "%x", "%t", "%T", "%8.3v|", "%+v", "%#v",
			"fixed", "%s-%s", "%[1]v%[1]v", "100%%", "%", "%e", "%c", "%999999999d"))
	case 3, 4:
		return stringTransform("Convert", "convert",
			pick(g, "ToUpper", "ToLower", "ToBase64", "FromBase64", "ToJson", "ToSha1", "ToSha256", "ToSha512", "ToAdler32"))
	case 5:
		return stringTransform(pick(g, "TrimPrefix", "TrimSuffix"), "trim", pick(g, "a", "1", "", "-1"))
	case 6:
		return stringTransform("Replace", "replace", object{"search": pick(g, ".", "a", "1", "e+"), "replace": pick(g, "", "--")})
	}
	re := object{"match": pick(g, ".*", "(.)(.)?", `(\d*)`, "^(e)?")}
	g.maybe(60, re, "group", 0, 1, 1, 2)
	return stringTransform("Regexp", "regexp", re)
}

func (g generator) math() object {
	kind := pick(g, [2]string{"Multiply", "multiply"}, [2]string{"ClampMin", "clampMin"}, [2]string{"ClampMax", "clampMax"})
	return object{"type": "math", "math": object{"type": kind[0], kind[1]: pick(g, 0, 1, 2, -2, 10, 1024, 1000000000000)}}
}

func (g generator) convert() object {
	c := object{"toType": pick(g, "string", "int", "int64", "bool", "float64")}
	g.maybe(15, c, "format", "none", "none", "quantity", "json")
	return object{"type": "convert", "convert": pick(g, c, c, c, c,
		object{"toType": "float64", "format": "quantity"}, object{"toType": pick(g, "object", "array"), "format": "json"})}
}

func (g generator) lookup() object {
	if g.chance(35) {
		entries := object{}
		for range 30 {
			key, _ := g.text().(string)
			entries[key] = g.value(1)
		}
		return object{"type": "map", "map": entries}
	}
	m := object{"patterns": g.some(1, 3, func() any {
		p := pick(g, object{"type": "literal", "literal": g.text()}, object{"type": "regexp", "regexp": pick(g, "^a", `\d`, "")})
		g.maybe(90, p, "result", g.value(1))
		return p
	})}
	g.maybe(50, m, "fallbackValue", g.value(1))
	g.maybe(50, m, "fallbackTo", "Input", "Input", "Value", "Unknown")
	return object{"type": "match", "match": m}
}

// brokenTransform has a mistake, which v1 rejects in some kinds of patch and ignores in others.
func (g generator) brokenTransform() object {
	return pick(g,
		object{"type": pick(g, "", "unknown", "map", "match", "math", "string", "convert")},
		object{"type": "map", "map": object{}},
		object{"type": "match", "match": object{"fallbackValue": 1}},
		object{
			"type": "match", "match": object{
				"patterns": list{object{"type": "literal", "literal": "a"}, object{"type": "regexp", "regexp": "("}},
			},
		},
		object{"type": "math", "math": object{"type": "ClampMin", "multiply": 1}},
		object{"type": "convert", "convert": object{"toType": pick(g, "string", "unknown"), "format": pick(g, "", "unknown")}},
		stringTransform("Convert", "convert", "Unknown"),
		stringTransform("Replace", "replace", object{"search": "", "replace": "-"}),
		stringTransform("Regexp", "regexp", object{"match": pick(g, "", "(")}),
		stringTransform(pick(g, "Format", "Join", "Unknown"), "trim", "a"),
		stringTransform("", "fmt", "%v!"),
	)
}

func (g generator) structureTransforms() list {
	text := stringTransform("Convert", "convert", "ToJson")
	constant := func(result any) object {
		return object{"type": "match", "match": object{"patterns": list{object{"type": "regexp", "regexp": "", "result": result}}}}
	}
	parse := object{"type": "convert", "convert": object{"toType": pick(g, "object", "array"), "format": "json"}}
	return pick(g, list{text, constant(g.list(1))}, list{text, constant(g.object(2))}, list{text, constant("null"), parse})
}
