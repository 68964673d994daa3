package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"code-browser/e2e/harness"
)

// servePrivately serves a repository on loopback to the user ada alone, and counts the answers to POSTs: two for a
// clone, and one for a batch of blobs.
func servePrivately(t *testing.T, repo *harness.Repo, password string) (url string, posts *atomic.Int32) {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	repo.Git("config", "uploadpack.allowFilter", "true")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(repo.Dir), "GIT_HTTP_EXPORT_ALL=1"}}
	posts = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "ada" || given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodPost {
			posts.Add(1)
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/repo", posts
}

// commandLine returns what other users can see of a process. A small Linux system may have no ps.
func commandLine(home *harness.Home, pid string) string {
	if runtime.GOOS != "linux" {
		return home.Run("ps", "-ww", "-o", "args=", "-p", pid).Stdout
	}
	args, _ := os.ReadFile("/proc/" + pid + "/cmdline") // the process may have ended
	return strings.ReplaceAll(string(args), "\x00", " ")
}

func TestAWindowOnALargeRemoteChangeFetchesLittleAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	const password = "open-sesame"
	repo := harness.NewRepo(t).Write(".code-browser/config.toml", "view.tab_width = 2\n")
	writeAll := func(word string) *harness.Repo {
		for i := range 500 {
			repo.Write(fmt.Sprintf("f%03d.txt", i), fmt.Sprintln(word, i))
		}
		return repo.Commit(word)
	}
	writeAll("before").Branch("feature")
	writeAll("after").Switch("main")
	url, posts := servePrivately(t, repo, password)
	home := harness.NewHome(t)
	wantFailure(t, home.Run("cb", "fetch", url), 1, "wants credentials")

	window := home.Start(harness.Options{}, "cb", "open", strings.Replace(url, "//", "//ada:"+password+"@", 1), "feature")
	window.WaitFor("after 0", "+500").Keys("}").WaitFor("after 1")
	var visible strings.Builder
	fmt.Fprint(&visible, window.Screen().String(), home.Output("cb", "status"), home.Output("cb", "cache"), home.Output("cb", "call", "git.recent"))
	for _, process := range home.Processes() {
		visible.WriteString(commandLine(home, strconv.Itoa(process.PID)))
	}
	if width := home.Output("cb", "config", "get", "-C", url, "view.tab_width"); width != "2\n" {
		t.Errorf("the repository's tab width is %q", width)
	}
	window.Keys("q").WaitExit(0)
	if n := posts.Load(); n > 4 {
		t.Errorf("%d requests, want two for the clone, one for the change and one for the settings", n)
	}
	err := filepath.WalkDir(home.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // a temporary file may have gone
			visible.Write(content)
		}
		return err
	})
	if err != nil || strings.Contains(visible.String(), password) || !strings.Contains(visible.String(), "cb open "+url) {
		t.Errorf("the password can be seen, or the window's command line cannot (%v)", err)
	}
}

func TestAReviewOfAURLSurvivesAForcePushAndPruning(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).Write("a.txt", "one\n").Commit("base").Branch("feature").Write("a.txt", "two\n").Commit("head").Switch("main")
	url, reviewed := "file://"+repo.Dir, repo.Rev("feature")
	home.Output("cb", "review", "comment", "-C", url, "--head", "feature", "a.txt:1", "-m", "Why two?")
	harness.Eventually(t, "the commits to be kept", func() bool { return strings.Contains(home.Output("cb", "cache", "list"), `"kept":2`) })

	repo.Git("branch", "--force", "feature", "main")
	if got, want := home.Output("cb", "fetch", url), fmt.Sprintf(`{"ref":"refs/heads/feature","old":%q,"new":%q}`+"\n", reviewed, repo.Rev("main")); got != want {
		t.Errorf("cb fetch says %s", got)
	}
	if got := home.Output("cb", "cache", "prune", "--all"); !strings.Contains(got, `"removed":false`) {
		t.Errorf("cb cache prune says %s", got)
	}
	if got := home.Output("cb", "review", "threads", "-C", url, "--head", reviewed); !strings.Contains(got, "Why two?") {
		t.Errorf("cb review threads says %s", got)
	}
	home.Output("cb", "cache", "prune", "--force", url)
	wantFailure(t, home.Run("cb", "cache", "prune", url), 1, "no clone of "+url)
}

func TestFetchTakesThePrimaryRemoteFromTheSettings(t *testing.T) {
	t.Parallel()
	home, checkout := harness.NewHome(t), harness.NewRepo(t)
	for _, name := range []string{"alice", "bob"} {
		checkout.Git("remote", "add", name, harness.NewRepo(t).Commit(name).Dir)
	}
	wantFailure(t, home.Run("cb", "fetch", checkout.Dir), 1, "repository.primary_remote")
	home.Output("cb", "config", "set", "-C", checkout.Dir, "repository.primary_remote", "bob")
	if got := home.Output("cb", "fetch", checkout.Dir); !strings.Contains(got, "refs/remotes/bob/main") || strings.Contains(got, "alice") {
		t.Errorf("cb fetch says %s", got)
	}
	home.Start(harness.Options{Dir: checkout.Dir}, "cb", "fetch", "--remote", "alice").WaitFor("new  remotes/alice/main").WaitExit(0)
}
