package command

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// writer completes a command that changes a review.
func writer(cmd *cobra.Command, run func(*call) error) *cobra.Command {
	cmd.Flags().String("id", "", "give the write this `ID`, so that running the command again changes nothing")
	return define(cmd, run)
}

// overwriter completes a command that replaces something.
func overwriter(cmd *cobra.Command, run func(*call) error) *cobra.Command {
	cmd.Flags().Int64("if-rev", 0, "fail if what is replaced has changed since the rev `N` that show or a write printed")
	return writer(cmd, run)
}

func (c *call) write(v view) api.Write {
	w := api.Write{ID: cmp.Or(c.option("id"), api.NewID()), Subject: v.subject, Rev: v.Rev, Author: c.option("author")}
	if rev := c.Flag("if-rev"); rev != nil && rev.Changed {
		w.Rev, _ = strconv.ParseInt(rev.Value.String(), 10, 64) // the flag has been parsed once already
	}
	return w
}

// send makes a write and reports it.
func send[P any](c *call, method wire.Unary[P, api.Written], params P, sentence string) error {
	done, err := method.Call(c.ctx, c.client, params)
	if err != nil {
		return err
	}
	return tell(c, done, sentence)
}

func comment() *cobra.Command {
	var p api.CommentParams
	cmd := contentFlags(writer(&cobra.Command{
		Use:   "comment PATH[:LINE[-LINE]]",
		Short: "Start a thread on some lines, or on a whole file",
		Example: `  cb review comment api/client.go:43 -m 'Is this cancelled on Ctrl-C?'
  cb review comment api/client.go:10-12 --side base -m 'Why did this go?' --flag blocker
  cb review comment README.md:3 --suggest 'Install it with make install.'
  cb review comment go.mod -F finding.md --generated-by some-model`,
	}, func(c *call) error {
		at, err := parseAnchor(c.args[0])
		if err != nil {
			return err
		}
		var given bool
		p.Content, given, err = c.content(api.Content{})
		if err = cmp.Or(err, checkChoice("flag", p.Flag, api.Flags()...), checkChoice("side", p.Anchor.Side, api.SideHead, api.SideBase)); err != nil {
			return err
		} else if !given && p.Flag == "" {
			return errNoText()
		}
		subject, err := c.subject()
		if err != nil {
			return err
		}
		p.Write = c.write(view{subject: subject})
		p.Anchor.Path, p.Anchor.Line, p.Anchor.EndLine = c.find(subject, at.Path), at.Line, at.EndLine
		return send(c, api.StoreComment, p, fmt.Sprintf("started the thread %s on %s", gitid.Short(p.ID), report.Place(p.Anchor)))
	}))
	cmd.Flags().StringVar((*string)(&p.Anchor.Side), "side", "", "count lines on this `SIDE`, head or base (default: the head, if it has the file)")
	cmd.Flags().StringVar((*string)(&p.Flag), "flag", "", "mark the thread with a `FLAG`: blocker, question, nit or praise")
	cmd.Flags().StringVar(&p.Anchor.Symbol, "symbol", "", "say that the lines define the symbol `NAME`")
	cmd.Flags().StringVar(&p.Anchor.SymbolKind, "symbol-kind", "", "the symbol's `KIND`, such as function")
	choices(cmd, "side", api.SideHead, api.SideBase)
	choices(cmd, "flag", api.Flags()...)
	return cmd
}

// onThread adapts a command whose first argument is a thread.
func onThread(run func(c *call, w api.Write, thread string) error) func(*call) error {
	return func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		remote, err := c.remoteThreads(v.subject)
		if err != nil {
			return err
		}
		var ids []string
		for _, t := range v.Threads {
			ids = append(ids, t.ID)
		}
		for _, t := range remote {
			ids = append(ids, t.ID)
		}
		thread, err := expand("thread", c.args[0], ids)
		if err == nil {
			err = run(c, c.write(v), thread)
		}
		switch {
		case err != nil || cli.WantsJSON(c.Command):
		case slices.Index(ids, thread) >= len(v.Threads):
			c.note("this waits until you run cb review export")
		case v.Draft == nil:
			c.note("this is pending until you run cb review post")
		}
		return err
	}
}

func reply() *cobra.Command {
	return contentFlags(writer(&cobra.Command{
		Use:     "reply THREAD",
		Short:   "Add a comment to a thread",
		Example: `  cb review reply k3v9 -m 'It is now.'`,
	}, onThread(func(c *call, w api.Write, thread string) error {
		content, given, err := c.content(api.Content{})
		if err != nil || !given {
			return cmp.Or(err, errNoText())
		}
		return send(c, api.StoreReply, api.ReplyParams{Write: w, Thread: thread, Content: content}, "replied with "+gitid.Short(w.ID))
	})))
}

func resolve() *cobra.Command {
	return writer(&cobra.Command{Use: "resolve THREAD", Short: "Mark a thread as settled", Example: "  cb review resolve k3v9"},
		onThread(func(c *call, w api.Write, thread string) error {
			return send(c, api.StoreResolve, api.ResolveParams{Write: w, Thread: thread}, "resolved "+gitid.Short(thread))
		}))
}

func reopen() *cobra.Command {
	return writer(&cobra.Command{Use: "reopen THREAD", Short: "Open a resolved thread again", Example: "  cb review reopen k3v9"},
		onThread(func(c *call, w api.Write, thread string) error {
			return send(c, api.StoreResolve, api.ResolveParams{Write: w, Thread: thread, Reopen: true}, "reopened "+gitid.Short(thread))
		}))
}

func flag() *cobra.Command {
	return writer(&cobra.Command{
		Use:     "flag THREAD [FLAG]",
		Short:   "Flag a thread as a blocker, question, nit or praise, or clear its flag",
		Example: "  cb review flag k3v9 blocker\n  cb review flag k3v9",
	}, onThread(func(c *call, w api.Write, thread string) error {
		p, sentence := api.FlagParams{Write: w, Thread: thread}, "cleared the flag of "
		if len(c.args) > 1 {
			p.Flag, sentence = api.Flag(c.args[1]), "flagged "
		}
		if err := checkChoice("flag", p.Flag, api.Flags()...); err != nil {
			return err
		}
		return send(c, api.StoreFlag, p, sentence+gitid.Short(thread))
	}))
}

// onComment adapts a command whose first argument is a comment.
func onComment(run func(*call, api.Write, api.Comment) error) func(*call) error {
	return func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		var ids []string
		comments := map[string]api.Comment{}
		for _, t := range v.Threads {
			for _, comment := range t.Comments {
				ids, comments[comment.ID] = append(ids, comment.ID), comment
			}
		}
		remote, err := c.remoteThreads(v.subject)
		if err != nil {
			return err
		}
		for _, t := range remote {
			for _, reply := range t.Comments {
				if reply.Waiting {
					ids, comments[reply.ID] = append(ids, reply.ID), api.Comment{Content: reply.Content}
				}
			}
		}
		id, err := expand("comment", c.args[0], ids)
		if err != nil {
			return err
		}
		comment, found := comments[id]
		if !found && c.option("id") == "" {
			return cmp.Or(c.caveat(v.Store), fmt.Errorf("this change has no comment %q; cb review show lists them", id))
		}
		comment.ID = id
		return run(c, c.write(v), comment)
	}
}

func edit() *cobra.Command {
	return contentFlags(overwriter(&cobra.Command{
		Use:     "edit COMMENT",
		Short:   "Reword a comment; a thread's id names its first",
		Example: `  cb review edit k3v9 -m 'Is this cancelled on SIGINT?'`,
	}, onComment(func(c *call, w api.Write, comment api.Comment) error {
		content, given, err := c.content(comment.Content)
		if err != nil || !given {
			return cmp.Or(err, errNoText())
		}
		return send(c, api.StoreEdit, api.EditParams{Write: w, Comment: comment.ID, Content: content}, "edited "+gitid.Short(comment.ID))
	})))
}

func retract() *cobra.Command {
	return overwriter(&cobra.Command{
		Use:     "retract COMMENT",
		Short:   "Withdraw a comment, or delete one that was never posted",
		Example: "  cb review retract k3v9",
	}, onComment(func(c *call, w api.Write, comment api.Comment) error {
		return send(c, api.StoreRetract, api.RetractParams{Write: w, Comment: comment.ID}, "retracted "+gitid.Short(comment.ID))
	}))
}
