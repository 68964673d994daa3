package mcp

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"code-browser/e2e/harness"
)

const askComments = "mcp.comment = 'ask'"

func remark(body string) args { return args{"path": "README.md", "body": body} }

func TestQuestionsWaitInLineInEveryWindow(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t, askComments), shop(t)
	w, a := inWindow(t, home, repo), start(t, home, repo)
	first := a.begin(t.Context(), "comment", remark(strings.Repeat("padding ", 400)+"the sting"))
	w.WaitFor("robot asks to use comment", "read it all")
	ctx, withdraw := context.WithCancel(t.Context())
	second := a.begin(ctx, "comment", remark("second"))
	other := home.Open(repo).WaitFor("robot asks to use comment", "1 more")

	w.Keys("ctrl-q").WaitFor("read on").Keys("y", "esc").WaitGone("padding").WaitFor("robot asks to use comment", "1 more")
	w.ClickOn("robot asks").WaitFor("read on").Keys("space", "space", "space").WaitFor("the sting", "y allow once").Keys("y", "y", "y")
	want(t, first().Failed, false)
	other.WaitFor(`"second"`, "ctrl-q answer")
	withdraw()
	second()
	other.WaitGone("asks to").Keys("ctrl-q").WaitFor("No agent is waiting")
	want(t, strings.Count(review(home, repo, "threads"), "\n"), 1)

	// An agent that goes takes its question along.
	third := a.begin(t.Context(), "comment", remark("third"))
	other.WaitFor(`"third"`)
	home.Kill(home.PID("cb-mcp"))
	third()
	other.WaitGone("asks to")
}

func TestNoAnswerInAWindowIsNo(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t, askComments, "mcp.ask_seconds = 1"), shop(t)
	w := inWindow(t, home, repo)
	eliciting("", func(context.Context, string) *sdk.ElicitResult { return accept(true) }).start(t, home, "-C", repo.Dir).
		refused("comment", remark("late"), "did not answer in time, which means no")
	w.WaitGone("asks to")
	want(t, review(home, repo, "threads"), "")
}

func TestWithNoWindowTheClientAsks(t *testing.T) {
	t.Parallel()
	for _, version := range versions {
		t.Run("MCP "+version, func(t *testing.T) {
			t.Parallel()
			home, repo := newHome(t, askComments), shop(t)
			var answer atomic.Pointer[sdk.ElicitResult]
			messages := make(chan string, 8)
			a := eliciting(version, func(_ context.Context, message string) *sdk.ElicitResult {
				messages <- message
				return answer.Load()
			}).start(t, home, "-C", repo.Dir)
			for _, no := range []*sdk.ElicitResult{{Action: "decline"}, {Action: "cancel"}, {Action: "accept"}, accept(false)} {
				answer.Store(no)
				a.refused("comment", remark("\u202eunwanted"), "the user said no")
				wantIn(t, <-messages, "robot asks to use comment", "means no", "repository: "+repo.Dir, "<U+202E>unwanted")
			}
			want(t, review(home, repo, "threads"), "")

			// The last window closes on a question.
			answer.Store(accept(true))
			w := inWindow(t, home, repo)
			wait := a.begin(t.Context(), "comment", remark("wanted"))
			w.WaitFor(`"wanted"`)
			want(t, len(messages), 0)
			w.Keys("q").WaitExit(0)
			want(t, wait().Failed, false)
			wantIn(t, review(home, repo, "threads"), `"body":"wanted"`)
		})
	}
}

func TestAClientThatNeverAnswersHasSaidNo(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t, askComments, "mcp.ask_seconds = 1"), shop(t)
	eliciting(versions[0], func(ctx context.Context, _ string) *sdk.ElicitResult {
		<-ctx.Done()
		return accept(true)
	}).start(t, home, "-C", repo.Dir).refused("comment", remark("late"), "did not answer in time")
	want(t, review(home, repo, "threads"), "")
}

func TestAnAnswerCountsOnceInTimeAndForItsOwnQuestion(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t, askComments), shop(t)
	byHand := eliciting("", nil)
	byHand.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	a := byHand.start(t, home, "-C", repo.Dir)
	ask := func(body string) (state string, ok bool) {
		asked, err := a.CallTool(t.Context(), &sdk.CallToolParams{Name: "comment", Arguments: remark(body)})
		must(t, err)
		return asked.RequestState, asked.NeedsInput()
	}
	answer := func(state, body string) string {
		return decode(a.CallTool(t.Context(), &sdk.CallToolParams{
			Name: "comment", Arguments: remark(body), RequestState: state, InputResponses: sdk.InputResponseMap{"allow": accept(true)},
		})).JSON
	}
	wantIn(t, answer("made up", "unasked"), "did not answer")
	state, _ := ask("shown")
	wantIn(t, answer(state, "swapped"), "does not count")
	state, _ = ask("once")
	wantIn(t, answer(state, "once"), `"thread"`)
	wantIn(t, answer(state, "once"), "did not answer")

	// A question's place is free again once it has expired, which shows when that is.
	configure(t, home, askComments, "mcp.ask_seconds = 1")
	state, _ = ask("late")
	configure(t, home, askComments)
	for range 15 {
		ask("filler")
	}
	harness.Eventually(t, "a question to expire", func() bool { _, ok := ask("filler"); return ok })
	wantIn(t, answer(state, "late"), "did not answer")
	_, ok := ask("one too many")
	want(t, ok, false)
	want(t, strings.Count(review(home, repo, "threads"), "\n"), 1)
}
