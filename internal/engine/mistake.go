package engine

// A Mistake is something in an input that early versions accept, although it cannot do what its author meant. The compiler
// always looks for it. A version that refuses it rejects the input, and lint warns of it for the versions before that one.
type Mistake uint8

// The mistakes.
const (
	OptionalComparison         Mistake = iota + 1 // An expression compares an optional with a plain value.
	IndirectOptionalComparison                    // The same, where the optional has passed through orValue or dyn.
	SwitchedByReadiness                           // A template's condition, or a loop's expression, reads whether a resource is ready.
	ImpossibleStatus                              // A readiness check waits for a status that no condition has.
	IgnoredField                                  // A patch has a field that would give a value, but is ignored.
)

// Mistakes is a set of mistakes. The zero value is empty.
type Mistakes uint64

// Add adds a mistake to the set.
func (s *Mistakes) Add(m Mistake) { *s |= 1 << m }

// Has reports whether m is in the set.
func (s Mistakes) Has(m Mistake) bool { return s&(1<<m) != 0 }
