package executable

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	runtimelogging "github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// folder returns a folder that holds a link to the test binary under each of these names.
func folder(t *testing.T, names ...string) string {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	dir := t.TempDir()
	for _, name := range names {
		must(t, os.Symlink(self, filepath.Join(dir, name)))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSet(t *testing.T, dir string, p timeouts) (*Set, *journal) {
	t.Helper()
	log := &journal{}
	found, err := Find(dir, tagged{journal: log})
	must(t, err)
	s, err := open(found, tagged{journal: log}, p)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s, log
}

func ask(ctx context.Context, c *version, tag string) (*fnv1.RunFunctionResponse, error) {
	return c.RunFunction(ctx, &fnv1.RunFunctionRequest{Meta: &fnv1.RequestMeta{Tag: tag}})
}

func mustAsk(t *testing.T, c *version) *fnv1.RunFunctionResponse {
	t.Helper()
	rsp, err := ask(t.Context(), c, "")
	must(t, err)
	return rsp
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("want an error with %q, got %v", part, err)
	}
}

type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) count(parts ...string) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(j.lines), func(line string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	}))
}

type tagged struct {
	*journal
	tags []any
}

func (l tagged) Info(message string, values ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, fmt.Sprint(message, l.tags, values))
}

func (l tagged) Debug(message string, values ...any) { l.Info(message, values...) }

func (l tagged) WithValues(tags ...any) runtimelogging.Logger { return tagged{l.journal, tags} }

func TestOpen(t *testing.T) {
	for name, want := range map[string][]string{
		"Semantic": {"v1.9", "v1.10.0-rc.1", "v1.10.0", "2.0.0"},
		"FreeForm": {"2026.09.2", "2026.10.1", "2027.01.1", "release-9", "release-10"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, append([]string{".hidden"}, want...)...)
			must(t, os.WriteFile(filepath.Join(dir, "README"), nil, 0o644))
			must(t, os.WriteFile(filepath.Join(dir, want[0]+".args"), nil, 0o755))
			must(t, os.Mkdir(filepath.Join(dir, "folder"), 0o755))
			s, log := openSet(t, dir, defaultTimeouts())
			var got []string
			for _, v := range s.Versions() {
				got = append(got, v.Name)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if log.count("Started") > 0 || log.count("README") != 1 {
				t.Errorf("want nothing started, and the file that is no version named: %q", log.lines)
			}
		})
	}
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		_, err := Find(dir, logging.NewNopLogger())
		wantError(t, err, dir)
	}
}

func TestHowAChildIsRun(t *testing.T) {
	t.Setenv("TLS_SERVER_CERTS_DIR", "/tls")
	t.Setenv("VERSIONS_DIR", "/versions")
	t.Setenv("CLOUD_REGION", "north")
	t.Setenv("METRICS_ADDRESS", ":8080")
	t.Chdir(folder(t, "function"))
	must(t, os.WriteFile("function.args", []byte("\ufeffserve\r\n  --debug $HOME\r\n"), 0o644))
	s, _ := openSet(t, ".", defaultTimeouts())

	deadline := time.Now().Add(time.Hour)
	ctx, cancel := context.WithDeadline(t.Context(), deadline)
	defer cancel()
	input, err := wire.Pack(map[string]any{"packed": "input"})
	must(t, err)
	rsp, err := wire.Call(ctx, s.Versions()[0].Function, &fnv1.RunFunctionRequest{Input: input})
	must(t, err)

	if diff := cmp.Diff(map[string]any{"packed": "input"}, rsp.GetContext().AsMap()); diff != "" {
		t.Errorf("the input: -want +got:\n%s", diff)
	}
	if want, got := "serve --debug $HOME --insecure --network unix --address "+s.versions[0].socket, told(rsp, "args"); want != got {
		t.Errorf("want arguments %q, got %q", want, got)
	}
	if got := told(rsp, "env"); got != "north" {
		t.Errorf("a process must get our environment, less our own settings: got %q", got)
	}
	if got := told(rsp, "metrics"); got != "127.0.0.1:0" {
		t.Errorf("a process must not be sent to the server's metrics port: got %q", got)
	}
	got, err := time.Parse(time.RFC3339Nano, told(rsp, "deadline"))
	if err != nil || got.Before(deadline) || got.After(deadline.Add(time.Minute)) {
		t.Errorf("want the deadline %v, got %v", deadline, got)
	}
	if info, err := os.Stat(s.sockets); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the sockets' folder must be private: %v, %v", info, err)
	}
}

func TestOldRelease(t *testing.T) {
	s, _ := openSet(t, folder(t, "beta"), defaultTimeouts())
	if first := pid(mustAsk(t, s.versions[0])); pid(mustAsk(t, s.versions[0])) != first {
		t.Error("one process must serve both calls")
	}
}

func TestAFunctionWithoutTheNetworkFlag(t *testing.T) {
	s, log := openSet(t, folder(t, "python"), defaultTimeouts())
	mustAsk(t, s.versions[0])
	_, err := ask(t.Context(), s.versions[0], "crash")
	wantError(t, err, "exit status 2")
	mustAsk(t, s.versions[0])
	if log.count("Started") != 3 {
		t.Errorf("a restart must use the flags that worked: %q", log.lines)
	}
}

func TestAFailedStartShowsTheEndOfTheOutput(t *testing.T) {
	for name, want := range map[string]string{
		"broken": "its process ended (exit status 1), and its output ends with: " +
			"line 91 | line 92 | line 93 | line 94 | line 95 | line 96 | line 97 | line 98 | line 99 | cannot read \ufffd.conf",
		"broken-python": "with --network, its process ended (exit status 2), and its output ends with: Error: No such option: --network. " +
			"Without that flag, its process ended (exit status 0), and its output ends with: Cannot run function: no settings",
	} {
		s, _ := openSet(t, folder(t, name), defaultTimeouts())
		if _, err := ask(t.Context(), s.versions[0], ""); err == nil || err.Error() != want {
			t.Errorf("%s:\nwant %s\n got %v", name, want, err)
		}
	}
}

func TestASlowFetchOutlastsACall(t *testing.T) {
	t.Setenv("CLOUD_REGION", "north")
	path, arrived := filepath.Join(folder(t, "function"), "function"), make(chan struct{})
	s, err := Open([]Executable{{Name: "v1", Command: func() (Command, error) {
		<-arrived
		return Command{Path: path, Env: []string{"CLOUD_REGION=south", "VERSIONS_DIR=/versions"}}, nil
	}}}, logging.NewNopLogger())
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := ask(ctx, s.versions[0], ""); !errors.Is(err, errNotFetched) {
		t.Errorf("want %v, got %v", errNotFetched, err)
	}
	close(arrived)
	if got := told(mustAsk(t, s.versions[0]), "env"); got != "north" {
		t.Errorf("our environment must override the executable's defaults: got %q", got)
	}
}

func TestConcurrentCallsStartOneProcess(t *testing.T) {
	s, log := openSet(t, folder(t, "function"), defaultTimeouts())
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if _, err := ask(t.Context(), s.versions[0], ""); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if n := log.count("Started"); n != 1 {
		t.Errorf("want one process, got %d", n)
	}
}

func TestCrash(t *testing.T) {
	s, log := openSet(t, folder(t, "beta", "function"), defaultTimeouts())
	other, c := s.versions[0], s.versions[1]
	otherBefore, before := pid(mustAsk(t, other)), pid(mustAsk(t, c))

	_, err := ask(t.Context(), c, "error")
	wantError(t, err, os.ErrInvalid.Error())
	if pid(mustAsk(t, c)) != before {
		t.Error("an error is no reason for a restart")
	}
	for range 3 {
		_, err = ask(t.Context(), c, "crash")
		wantError(t, err, "exit status 2")
		if strings.Contains(err.Error(), "a bug") {
			t.Errorf("what a process writes once it has been called may be another XR's secret: %v", err)
		}
	}
	if pid(mustAsk(t, c)) == before || pid(mustAsk(t, other)) != otherBefore {
		t.Error("the version that crashed must be restarted, and no other")
	}
	if log.count("version function", "panic: a bug") != 3 {
		t.Errorf("its output must be logged, with its name: %q", log.lines)
	}
}

func TestBackOff(t *testing.T) {
	p := defaultTimeouts()
	p.firstBackOff, p.maxBackOff = time.Hour, time.Hour
	s, log := openSet(t, folder(t, "exits"), p)
	for range 5 {
		_, err := ask(t.Context(), s.versions[0], "")
		wantError(t, err, "exit status 3")
	}
	if log.count("Started") != 4 || log.count("Output", "no such flag") != 4 {
		t.Errorf("want one restart at once, each start in both dialects, and then a pause: %q", log.lines)
	}

	var got []time.Duration
	for _, failures := range []int{0, 1, 2, 3, 1000} {
		got = append(got, defaultTimeouts().backOff(failures))
	}
	want := []time.Duration{0, 100 * time.Millisecond, 200 * time.Millisecond, 400 * time.Millisecond, 10 * time.Second}
	if !slices.Equal(want, got) {
		t.Errorf("want pauses of %v, got %v", want, got)
	}
}

func TestNeverStarts(t *testing.T) {
	p := defaultTimeouts()
	p.start, p.maxBackOff = 50*time.Millisecond, time.Hour
	dir := folder(t, "silent")
	must(t, os.WriteFile(filepath.Join(dir, "text"), []byte("no program"), 0o755))
	s, log := openSet(t, dir, p)
	for range 2 {
		if _, err := ask(t.Context(), s.versions[0], ""); !errors.Is(err, errNeverListened) {
			t.Errorf("want %v, got %v", errNeverListened, err)
		}
	}
	if log.count("Started") != 1 {
		t.Errorf("the second call must not wait for another try: %q", log.lines)
	}
	_, err := ask(t.Context(), s.versions[1], "")
	wantError(t, err, "cannot start")
}

func TestHang(t *testing.T) {
	s, _ := openSet(t, folder(t, "function"), defaultTimeouts())
	c := s.versions[0]
	before := pid(mustAsk(t, c))

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if _, err := ask(ctx, c, "hang"); !errors.Is(err, errNoAnswer) {
		t.Errorf("the call must be given up before its deadline: %v", err)
	}
	if pid(mustAsk(t, c)) != before {
		t.Error("a short deadline is no reason for a restart")
	}

	c.timeouts.answer, c.timeouts.silence = 50*time.Millisecond, 10*time.Millisecond
	hung := c.current
	if _, err := ask(t.Context(), c, "hang"); !errors.Is(err, errNoAnswer) {
		t.Errorf("a call with no deadline must be given up too: %v", err)
	}
	<-hung.ended
	if c.timeouts = defaultTimeouts(); pid(mustAsk(t, c)) == before {
		t.Error("a process that answers nothing must be replaced")
	}
}

func TestSilenceAddsUpOverShortCalls(t *testing.T) {
	s, _ := openSet(t, folder(t, "function"), defaultTimeouts())
	c := s.versions[0]
	mustAsk(t, c)
	hung := c.current
	c.timeouts.answer, c.timeouts.silence = 10*time.Millisecond, 200*time.Millisecond
	for range 21 {
		_, _ = ask(t.Context(), c, "hang")
	}
	if hung.reason.Load() == nil {
		t.Error("a process that answers nothing must be replaced, however short each call")
	}
}

func TestProcessThatStopsListeningIsReplaced(t *testing.T) {
	s, _ := openSet(t, folder(t, "function"), defaultTimeouts())
	c := s.versions[0]
	before := pid(mustAsk(t, c))
	if _, err := ask(t.Context(), c, "deaf"); !errors.Is(err, errStoppedListening) {
		t.Errorf("want %v, got %v", errStoppedListening, err)
	}
	if pid(mustAsk(t, c)) == before {
		t.Error("want a new process")
	}
}

func TestClose(t *testing.T) {
	p := defaultTimeouts()
	p.stop = 50 * time.Millisecond
	s, _ := openSet(t, folder(t, "function", "stubborn"), p)
	ids := []int{pid(mustAsk(t, s.versions[0])), pid(mustAsk(t, s.versions[1]))}
	must(t, s.Close())
	for _, id := range ids {
		if process, err := os.FindProcess(id); err == nil && process.Signal(syscall.Signal(0)) == nil {
			t.Errorf("process %d is still there", id)
		}
	}
	if _, err := os.Stat(s.sockets); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the sockets' folder is still there: %v", err)
	}
	if _, err := ask(t.Context(), s.versions[0], ""); !errors.Is(err, errClosed) {
		t.Errorf("want %v, got %v", errClosed, err)
	}
}
