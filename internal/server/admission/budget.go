package admission

const mebibyte = 1 << 20

// A Budget divides a memory limit. All figures are in bytes.
type Budget struct {
	// Limit is what the whole process may use.
	Limit int64
	// Runtime is the limit for Go's garbage collector. The rest is for the program's own code, which it does not count,
	// and for allocations that outrun it.
	Runtime int64
	// Live is how much of the heap may be in use. The collector needs some room above it.
	Live int64

	Cache      int64 // Compiled inputs.
	Waiting    int64 // Calls that have not been admitted.
	SmallCalls int64 // Admitted calls with a small request.
	LargeCalls int64 // The other admitted calls.
	Growth     int64 // What calls need beyond the cost of their request.
	Calling    int64 // Calls that wait for another Function.
}

// Divide returns the budget for a limit. docs/operate.md has the same figures.
func Divide(limit int64) Budget {
	// The shares are written as MiB of a limit of 512 MiB.
	share := func(of512 int64) int64 { return limit / 512 * of512 }
	return Budget{
		Limit: limit, Runtime: share(328), Live: share(272),
		Cache: share(96), Waiting: share(48), SmallCalls: share(24), LargeCalls: share(56), Growth: share(32), Calling: share(16),
	}
}
