package server_test

import (
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"code-browser/cb-store/internal/command"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/service"
	"code-browser/lib/wire"
)

// fileLimit names the variable that bounds the size of the files that a test's cb-store may write, until SIGUSR1.
const fileLimit = "TEST_FILE_LIMIT"

// gitProgram is a cb-git built for these tests. The test binary itself is their cb-store.
var gitProgram string

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == service.Verb {
		limitFiles()
		cli.Main(command.Root())
	}
	dir, err := os.MkdirTemp("", "cb-git")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	gitProgram = filepath.Join(dir, "cb-git")
	build := exec.Command("go", "build", "-C", "../../../cb-git", "-trimpath", "-buildvcs=false", "-o", gitProgram)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

func limitFiles() {
	size, err := strconv.ParseUint(os.Getenv(fileLimit), 10, 64)
	var usual syscall.Rlimit
	if err != nil || syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual) != nil {
		return
	}
	lift := make(chan os.Signal, 1)
	signal.Notify(lift, syscall.SIGUSR1)
	_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max})
	go func() {
		<-lift
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)
	}()
}

// A world is a home with real services, for which the test is the supervisor, and a repository.
type world struct {
	*testing.T
	home, repo string
	profile    profile.Profile
	client     *wire.Client
	sockets    map[string]*os.File
	store      *process
}

// newWorld returns a repository on the branch fix, which has changed a.txt and b.txt since main.
func newWorld(t *testing.T) *world {
	t.Parallel()
	home, err := os.MkdirTemp("/tmp", "cb") //nolint:usetesting // the path must be short enough for a socket
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	w := &world{T: t, home: home, repo: filepath.Join(home, "repo"), sockets: map[string]*os.File{}}
	w.check(err)
	t.Cleanup(func() { os.RemoveAll(home) })
	w.profile = profile.Profile{Data: filepath.Join(home, "data"), Logs: home, Run: filepath.Join(home, "data", "run")}
	w.check(w.profile.Create())
	w.client = &wire.Client{Dial: w.profile.Dial}
	w.check(os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = me\nemail = me@example.invalid\n"), 0o600))
	w.start(api.ServiceGit, gitProgram)
	w.startStore()

	w.git("-C", home, "init", "-b", "main", "repo")
	w.file("a.txt", lines("a", 1, 40)).file("b.txt", lines("b", 1, 40)).file("same.txt", lines("s", 1, 40)).commit()
	w.git("switch", "-c", "fix")
	return w.file("a.txt", lines("a", 1, 50)).file("b.txt", lines("b", 1, 50)).commit()
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) environ() []string {
	const date = "2020-01-01T00:00:00Z" // so that the same steps give the same commits
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "CB_HOME=" + w.home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date, "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
}

type process struct {
	*exec.Cmd
	lifeline *os.File
	log      strings.Builder
}

func (w *world) start(name, program string, env ...string) *process {
	if w.sockets[name] == nil {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: w.profile.Socket(name)})
		w.check(err)
		w.sockets[name], err = listener.File()
		w.check(err)
		w.Cleanup(func() { listener.Close(); w.sockets[name].Close() })
	}
	far, near, err := os.Pipe()
	w.check(err)
	defer far.Close()
	p := &process{Cmd: exec.Command(program, service.Verb), lifeline: near}
	p.Env, p.ExtraFiles, p.Stderr = append(w.environ(), env...), []*os.File{w.sockets[name], far}, &p.log
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	w.check(p.Start())
	w.Cleanup(func() { w.stop(p) })
	return p
}

func (w *world) startStore(env ...string) {
	self, err := os.Executable()
	w.check(err)
	w.store = w.start(api.ServiceStore, self, env...)
}

func (w *world) stop(p *process) {
	if p.lifeline.Close(); p.ProcessState == nil && p.Wait() != nil && p.ProcessState.Exited() {
		w.Errorf("%s: %v\n%s", p.Path, p.ProcessState, &p.log)
	}
}

func (w *world) killStore() {
	w.check(w.store.Process.Kill())
	w.stop(w.store)
}

func (w *world) storePath() string { return filepath.Join(w.profile.Reviews(), "reviews.sqlite") }

func lines(prefix string, first, last int) (text string) {
	for n := first; n <= last; n++ {
		text += fmt.Sprintln(prefix, n)
	}
	return text
}

func (w *world) git(args ...string) string {
	w.Helper()
	cmd := exec.Command("git", args...)
	if cmd.Env = w.environ(); args[0] != "-C" {
		cmd.Dir = w.repo
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) file(name, content string) *world {
	w.check(os.WriteFile(filepath.Join(w.repo, name), []byte(content), 0o600))
	return w
}

func (w *world) commit(flags ...string) *world {
	w.git("add", "-A")
	w.git(append([]string{"commit", "--allow-empty", "-m", "change"}, flags...)...)
	return w
}

// collect removes every commit that no branch reaches, and makes sure that a certain one has gone.
func (w *world) collect(commit string) {
	w.git("reflog", "expire", "--expire=now", "--all")
	w.git("gc", "--prune=now")
	if strings.Contains(w.git("cat-file", "--batch-all-objects", "--batch-check"), commit) {
		w.Fatalf("%s survived", commit)
	}
	w.killStore() // it remembers what it has read
	w.startStore()
}

// clone returns the same world with a clone of its repository.
func (w *world) clone(name string, flags ...string) *world {
	other := *w
	other.repo = filepath.Join(w.home, name)
	w.git(append([]string{"clone", "--no-single-branch", "file://" + w.repo, other.repo}, flags...)...)
	return &other
}

// A window is one writer on one subject.
type window struct {
	*world
	subject api.Subject
	id      string
	author  string
	rev     int64 // as of its last look
}

// open opens the current branch, or a range.
func (w *world) open(revs ...string) *window {
	w.Helper()
	subject, err := api.GitOpen.Call(w.Context(), w.client, api.OpenParams{Repo: api.Path(w.repo), Range: strings.Join(revs, "")})
	w.check(err)
	return &window{world: w, subject: subject, id: api.NewID()}
}

func (w *window) look() api.ReviewState {
	w.Helper()
	state, err := api.ReadReview(w.Context(), w.client, api.WatchParams{Subject: w.subject})
	w.check(err)
	w.rev = state.Rev
	return state
}

func (w *window) write() api.Write {
	return api.Write{ID: api.NewID(), Subject: w.subject, Writer: w.id, Rev: w.rev, Author: w.author}
}

func call[P, R any](w *window, m wire.Unary[P, R], params P) R {
	w.Helper()
	result, err := m.Call(w.Context(), w.client, params)
	w.check(err)
	return result
}

func refused[P, R any](w *window, m wire.Unary[P, R], params P, code wire.Code, naming string) {
	w.Helper()
	if _, err := m.Call(w.Context(), w.client, params); wire.CodeOf(err) != code || !strings.Contains(err.Error(), naming) {
		w.Errorf("%s: got %s %v, want %s naming %q", m.Name, wire.CodeOf(err), err, code, naming)
	}
}

func (w *window) commenting(at api.Anchor, body string) api.CommentParams {
	return api.CommentParams{Write: w.write(), Anchor: at, Content: api.Content{Body: body}}
}

func (w *window) comment(path api.Path, line int, body string) string {
	w.Helper()
	return call(w, api.StoreComment, w.commenting(api.Anchor{Path: path, Line: line}, body)).ID
}

func (w *window) reply(thread, body string) string {
	w.Helper()
	return call(w, api.StoreReply, api.ReplyParams{Write: w.write(), Thread: thread, Content: api.Content{Body: body}}).ID
}

func (w *window) editing(comment, body string) api.EditParams {
	return api.EditParams{Write: w.write(), Comment: comment, Content: api.Content{Body: body}}
}

func (w *window) retract(comment string) {
	w.Helper()
	call(w, api.StoreRetract, api.RetractParams{Write: w.write(), Comment: comment})
}

func (w *window) view(viewed bool, paths ...api.Path) {
	w.Helper()
	call(w, api.StoreViewed, api.ViewedParams{Write: w.write(), Paths: paths, Viewed: viewed})
}

func (w *window) keep(u api.Unsent) {
	w.Helper()
	call(w, api.StoreKeep, api.KeepParams{Subject: w.subject, Unsent: u})
}

func (w *window) summing(summary string) api.SummaryParams {
	return api.SummaryParams{Write: w.write(), Summary: &summary}
}

func (w *window) approving() api.SummaryParams {
	return api.SummaryParams{Write: w.write(), Verdict: new(api.VerdictApprove)}
}

func (w *window) submit() string {
	w.Helper()
	return call(w, api.StoreSubmit, w.approving()).Review
}

// takeOver moves the one earlier draft here.
func (w *window) takeOver() api.MoveResult {
	w.Helper()
	earlier := w.look().Earlier
	if len(earlier) != 1 {
		w.Fatalf("the earlier drafts are %+v", earlier)
	}
	return call(w, api.StoreMove, api.MoveParams{Write: w.write(), From: earlier[0].ID})
}

// threads gives each as "place placement: comments".
func (w *window) threads() string {
	w.Helper()
	var all []string
	for _, t := range w.look().Threads {
		words := []string{fmt.Sprintf("%s:%d %s:", t.Path, t.Line, t.Placement)}
		for _, c := range t.Comments {
			words = append(words, c.Body+map[bool]string{true: "(retracted)"}[c.Retracted])
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, "\n")
}

// timelines gives the statuses in each.
func (w *world) timelines() (all [][]api.ReviewStatus) {
	w.Helper()
	list, _, err := api.StoreList.Collect(w.Context(), w.client, api.ListParams{Repo: api.Path(w.repo)})
	w.check(err)
	for _, t := range list {
		var statuses []api.ReviewStatus
		for _, r := range t.Reviews {
			statuses = append(statuses, r.Status)
		}
		all = append(all, statuses)
	}
	return all
}

// is compares things as they print.
func (w *world) is(want string, got ...any) {
	w.Helper()
	if got := strings.TrimSuffix(fmt.Sprintln(got...), "\n"); got != want {
		w.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
