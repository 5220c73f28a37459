package executable

import "time"

// timeouts say how long to wait for a version's process. Tests shorten them.
type timeouts struct {
	start   time.Duration // For it to listen on its socket.
	answer  time.Duration // For its answer to a call, if the caller has no deadline.
	silence time.Duration // For it to answer any call at all. After that it is killed and started again.
	stop    time.Duration // For it to exit after SIGTERM.

	// A process that keeps ending without an answer is restarted after a pause, which doubles each time.
	firstBackOff, maxBackOff time.Duration
	// A call waits for such a restart if it is due within this time. Otherwise it fails at once.
	restart time.Duration
}

func defaultTimeouts() timeouts {
	return timeouts{
		start: 10 * time.Second, answer: 20 * time.Second, silence: 10 * time.Second, stop: 2 * time.Second,
		firstBackOff: 100 * time.Millisecond, maxBackOff: 10 * time.Second, restart: time.Second,
	}
}

// backOff returns the pause before a restart, given how many earlier processes in a row ended without an answer.
func (t timeouts) backOff(failures int) time.Duration {
	if failures == 0 {
		return 0
	}
	return min(t.firstBackOff<<min(failures-1, 16), t.maxBackOff)
}
