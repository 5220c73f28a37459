package manifest

// FromObject returns a Document for an object that is in no file. Each of its fields has the position origin, with no line.
func FromObject(origin string, object map[string]any) (*Document, error) {
	return newDocument(object, &piece{source: &source{name: origin}}, nil)
}
