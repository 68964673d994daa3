package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

// options are the flags that run and shell share.
type options struct {
	repo, rev, provider         string
	uncommitted, allowUntracked bool
	reuse                       bool
	env, forward                []string
	in, image                   string

	// These are run's alone. They name the change whose review cites the run.
	cite bool
	base string
}

func (o *options) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&o.repo, "repo", "C", ".", "use the repository that `DIR` is in, or the one at a URL")
	flags.StringVar(&o.rev, "rev", "", "use the tree of `REV` (default: the current commit)")
	flags.BoolVar(&o.uncommitted, "uncommitted", false, "use the working tree, without the files that git ignores")
	flags.BoolVar(&o.allowUntracked, "allow-untracked", false, "let untracked files in without asking")
	flags.BoolVar(&o.reuse, "reuse", false, "start with the repository's built layers and downloaded dependencies, and keep new ones")
	flags.StringVar(&o.provider, "provider", "", "use the provider `NAME`: qemu, vz, namespace or remote (default: sandbox.provider)")
	flags.StringArrayVarP(&o.env, "env", "e", nil, "set `NAME=VALUE` in the sandbox")
	flags.StringArrayVar(&o.forward, "forward", nil, "offer the sandbox's port on this machine's loopback, as `[LOCAL:]PORT`")
	o.declarePlace(cmd)
	cmd.MarkFlagsMutuallyExclusive("rev", "uncommitted")
	_ = cmd.RegisterFlagCompletionFunc("provider", // the flag exists
		cobra.FixedCompletions([]string{"auto", "qemu", "vz", "namespace", "remote"}, cobra.ShellCompDirectiveNoFileComp))
}

// check finds the mistakes that need no sandbox to show.
func (o *options) check(argv []string) error {
	for _, text := range slices.Concat(argv, o.env) {
		if !utf8.ValidString(text) {
			return cli.Usagef("%.60q is not UTF-8; pass it on standard input", text)
		}
	}
	for _, pair := range o.env {
		if strings.Index(pair, "=") < 1 {
			return cli.Usagef("--env takes NAME=VALUE, not %.60q; nothing is copied from this environment", pair)
		}
	}
	for _, ports := range o.forward {
		if _, _, err := parsePorts(ports); err != nil {
			return err
		}
	}
	return o.checkPlace()
}

// A session is one command's sandbox, which lasts until close.
type session struct {
	client  *wire.Client
	subject api.Subject
	sandbox api.Sandbox
	params  api.SandboxParams
	place   api.Place // the command's, if there was a choice
	close   func()
}

func (o *options) open(cmd *cobra.Command) (*session, error) {
	p, err := cli.Profile(cmd)
	if err != nil {
		return nil, err
	}
	supervisor := launch.Connect(p, api.Lease{Kind: "command", Title: "cb " + cmd.Name()})
	ctx, release := context.WithCancel(cmd.Context())
	s := &session{client: supervisor.Client()}
	s.close = func() {
		s.noteWarning(ctx)
		release()
		supervisor.Close()
	}
	if err := s.start(ctx, o); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) start(ctx context.Context, o *options) error {
	repo, err := openargs.Directory(ctx, s.client, o.repo)
	if err != nil {
		return err
	}
	s.subject, err = api.GitOpen.Call(ctx, s.client, api.OpenParams{
		Repo: repo, Base: o.base, Head: o.rev, Uncommitted: o.uncommitted, Browse: !o.cite,
	})
	if err != nil {
		return err
	}
	if s.params.Token, err = api.HoldSandboxes(ctx, s.client); err != nil {
		return err
	}
	params := api.VMOpenParams{Token: s.params.Token, Repo: s.subject.Repo.Location, Rev: s.subject.Head.Commit, Provider: o.provider, Reuse: o.reuse}
	if s.sandbox, err = api.VMOpen.Call(ctx, s.client, params); wire.CodeOf(err) == wire.Denied {
		if err = s.answer(ctx, params, o.allowUntracked); err == nil {
			s.sandbox, err = api.VMOpen.Call(ctx, s.client, params)
		}
	}
	if err != nil {
		return err
	}
	s.params.Sandbox = s.sandbox.ID
	for _, ports := range o.forward {
		if err := s.forward(ctx, ports); err != nil {
			return err
		}
	}
	return nil
}

// answer settles the questions about untracked files, which are the only ones that an explicit start meets.
func (s *session) answer(ctx context.Context, params api.VMOpenParams, agreed bool) error {
	questions, _, err := api.VMQuestions.Collect(ctx, s.client, params)
	for _, question := range questions {
		if err == nil && !agreed {
			err = ask(question)
		}
		if err == nil {
			_, err = api.VMAnswer.Call(ctx, s.client, api.VMAnswerParams{Token: params.Token, Repo: params.Repo, Question: question, Yes: true})
		}
	}
	return err
}

func ask(question api.SandboxQuestion) error {
	for _, file := range question.Files {
		fmt.Fprintln(os.Stderr, " ", safetext.Line(string(file)))
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return fmt.Errorf("untracked files can hold secrets, and %d would enter the sandbox; pass --allow-untracked to agree", len(question.Files))
	}
	if !cli.Confirm(question.Text) {
		return errors.New("the untracked files stay out, so nothing was run; have git ignore those that are secret")
	}
	return nil
}

// note tells the user something that is no part of the command's output.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "cb:", safetext.Line(fmt.Sprintf(format, args...)))
}
