package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

func TestEachChannelHasItsOwnReviews(t *testing.T) {
	t.Parallel()
	development, repo := harness.NewHome(t), harness.NewRepo(t).Write("a.go", "x\n").Commit("base")
	release := development.With("CB_STORE=release")
	development.Output("cb", "review", "comment", "-C", repo.Dir, "a.go:1", "-m", "a trial")

	// The other channel's supervisor is still running, and must not be the one that answers.
	var health api.StoreHealth
	harness.Eventually(t, "the idle supervisor to make way", func() bool {
		return json.Unmarshal([]byte(release.Run("cb", "review", "status").Stdout), &health) == nil
	})
	if want := filepath.Join(release.Dir, "data", "reviews.sqlite"); string(health.Path) != want || health.Development {
		t.Errorf("got %+v", health)
	}
	if out := release.Output("cb", "review", "threads", "-C", repo.Dir); out != "" {
		t.Errorf("got %s", out)
	}
}

func TestReviewCommandsCannotActOnTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "\x1b]2;title\a"
	home, repo := harness.NewHome(t), harness.NewRepo(t).Write("a.go", hostile+"\n").Commit("base")
	home.Output("cb", "review", "comment", "-C", repo.Dir, "a.go:1", "-m", hostile, "--author", hostile)
	for _, verb := range []string{"threads", "show", "list"} {
		terminal := home.Start(harness.Options{Width: 150, Height: 40, Dir: repo.Dir}, "cb", "review", verb).WaitFor("2;title^G").WaitExit(0)
		if strings.Contains(terminal.Raw(), hostile) {
			t.Errorf("cb review %s wrote %q", verb, terminal.Raw())
		}
	}
}

func TestAnIDShowsAndRecoversAReview(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), harness.NewRepo(t).Write("a.go", "x\n").Commit("base")
	review := func(args ...string) string {
		return home.Output("cb", append([]string{"review", "-C", repo.Dir}, args...)...)
	}
	review("comment", "a.go:1", "-m", "a finding")
	var discarded api.Written
	if err := json.Unmarshal([]byte(review("discard")), &discarded); err != nil || review("list") != "" {
		t.Fatalf("the draft is still listed, or %v", err)
	}
	review("move", "--from", discarded.Review[:8])
	review("submit")
	repo.Write("a.go", "y\n").Commit("later")
	if out := review("show", discarded.Review[:8], "--format", "markdown"); !strings.Contains(out, "```\nx\n```") || !strings.Contains(out, "> a finding") {
		t.Errorf("got %s", out)
	}
}
