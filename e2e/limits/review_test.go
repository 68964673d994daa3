//go:build linux && limits

package limits

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// review runs a write on a small change, and counts the Q's of a text in what is then stored. A write that fails must
// leave the review as it was.
func (w *world) review(text string, args ...string) error {
	w.add("a.txt", "one\ntwo\n")
	before, _ := w.run("cb", "review", "show", "--format", "json") // there may be none yet
	_, err := w.run("cb", append([]string{"review"}, args...)...)
	after, _ := w.run("cb", "review", "show", "--format", "json")
	if err != nil && after != before {
		w.Errorf("a refused write changed the review: %.300s", after)
	} else if err == nil && !strings.Contains(after, `"`+text+`"`) {
		return errCut
	}
	return err
}

func TestReviews(t *testing.T) {
	fromFile := func(args ...string) func(*world, int) error {
		return func(w *world, n int) error {
			return w.review(fill("Q", n), append(args, w.save("text", fill("Q", n)))...)
		}
	}
	inFlag := func(flag string) func(*world, int) error {
		return func(w *world, n int) error {
			return w.review(fill("Q", n), "comment", "a.txt:1", "-m", "Why?", flag, fill("Q", n))
		}
	}
	tryAll(t, []trial{
		{"a body", 256 * kib, "over the limit of 256 KiB", fromFile("comment", "a.txt:1", "-F")},
		{"a suggestion", 256 * kib, "over the limit of 256 KiB", fromFile("comment", "a.txt:1", "--suggest-file")},
		{"a summary", 256 * kib, "over the limit of 256 KiB", fromFile("summary", "-F")},
		{"an author", kib, "over the limit of 1 KiB", inFlag("--author")},
		{"a generator", kib, "over the limit of 1 KiB", inFlag("--generated-by")},
		{"a symbol", kib, "over the limit of 1 KiB", inFlag("--symbol")},
		{"an excerpt", 16 * kib, errCut.Error(), func(w *world, n int) error {
			w.add("a.txt", fill("Q", 16*kib)+"\n"+fill("Q", 16*kib+1))
			_, err := w.run("cb", "review", "comment", fmt.Sprint("a.txt:", 1+n-16*kib), "-m", "Why?")
			w.must(err)
			return w.count(fill("Q", n), 1, "cb", "review", "threads")
		}},
		{"a file with a thread", 128 * mib, "over the limit of 128 MiB", func(w *world, n int) error {
			w.add("big.log", fill(logLine, n))
			return w.count(`"id"`, 1, "cb", "review", "comment", "big.log:1000000", "-m", "Why?")
		}},
		{"unsent text", mib, "over the limit of 1024 KiB", func(w *world, n int) error {
			w.add("a.txt", "one\n")
			subject, unsent := w.subject(), api.Unsent{Key: "k", Purpose: api.ForSummary, Body: fill("\x01", n)}
			_, refusal := api.StoreKeep.Call(w.Context(), w.client(), api.KeepParams{Subject: subject, Unsent: unsent})
			state, err := api.ReadReview(w.Context(), w.client(), api.WatchParams{Subject: subject})
			w.must(err)
			if len(state.Unsent) != 1 || len(state.Unsent[0].Body) != mib {
				w.Errorf("the text that was kept is lost")
			}
			return refusal
		}},
		{"tabs", 1000, "over the limit of 1000", func(w *world, n int) error {
			w.add("a.txt", "a line\n")
			_, err := w.run("cb", "review", "viewed", "a.txt")
			w.must(err)
			tabs := slices.Repeat([]api.Tab{{Path: "a.txt", Side: api.SideHead, Line: 1}}, n)
			_, err = api.StoreSaveResume.Call(w.Context(), w.client(), api.ResumeParams{Subject: w.subject(), Resume: api.Resume{Tabs: tabs}})
			w.open().WaitFor("a line").Keys("q").WaitExit(0)
			return err
		}},
		{"citations", 100, "cites 100 runs, which is the limit", func(w *world, n int) error {
			w.add("a.txt", "one\n")
			cited, _ := w.run("cb", "review", "runs") // there may be no review yet
			for range n - strings.Count(cited, "\n") {
				if result := w.home.Run("cb", "run", "-C", w.repo.Dir, "--cite", "--", "true"); result.Code != 0 {
					return errors.New(result.Stderr)
				}
			}
			return w.count("\n", n, "cb", "review", "runs")
		}},
	})
}

func TestWire(t *testing.T) {
	tryAll(t, []trial{
		{"a request", 16 * mib, "limit of 16 MiB", func(w *world, n int) error {
			const frame = len(`{"method":"store.forget","params":{"key":"k","":""}}` + "\n")
			params := `{"key":"k","":"` + fill("Q", n-frame) + `"}`
			_, err := w.client().CallJSON(w.Context(), api.StoreForget.Name, []byte(params), nil, nil)
			return err
		}},
		{"questions that wait", 16, "16 questions are waiting", func(w *world, n int) error {
			ctx, cancel := context.WithTimeout(w.Context(), harness.Patience)
			var asking sync.WaitGroup
			defer asking.Wait()
			defer cancel()
			outcome := make(chan error, 2*n)
			ask := sync.OnceFunc(func() {
				for range n {
					asking.Go(func() {
						_, err := api.AskQuestion.Call(ctx, w.client(), api.Question{Text: "May I?", Expires: time.Now().Add(time.Hour)})
						outcome <- err
					})
				}
			})
			asking.Go(func() {
				_, err := api.WatchQuestions.Call(ctx, w.client(), wire.None{}, func(now api.Questions) error {
					switch now.Waiting {
					case 0:
						ask()
					case n:
						outcome <- nil
					}
					return nil
				})
				outcome <- err
			})
			return <-outcome
		}},
		{"a question", 512 * kib, "over the limit of 512 KiB", func(w *world, n int) error {
			_, err := api.AskQuestion.Call(w.Context(), w.client(), api.Question{Text: fill("\x01", n), Expires: time.Now()})
			return err
		}},
	})
}
