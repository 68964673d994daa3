package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"code-browser/e2e/harness"
	"code-browser/e2e/served"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	churnClients = 50
	// churnRound makes a minute of the usual 15 rounds.
	churnRound = 4 * time.Second
)

// remote goes straight to the server, without the proxy that tests put in front of it.
func (b *bench) remote() {
	defer b.unwind(len(b.cleanups))
	// There is less room than there are clients, so that refusals are in the mix.
	server := served.New(b).Start("--max-machines", fmt.Sprint(churnClients*4/5))
	b.remoteExec(server)
	b.churn(server)
}

func (b *bench) remoteExec(server *served.Server) {
	defer b.unwind(len(b.cleanups))
	ctx, release := context.WithCancel(context.Background())
	defer release()
	user, repo := server.User("exec"), harness.NewRepo(b).Write("a", "").Commit("First")
	user.Client.URL = server.Direct
	runner := func(provider string) func() float64 {
		home := harness.NewHome(b)
		user.Join(home)
		client := home.Client()
		token, err := api.HoldSandboxes(ctx, client)
		b.check(err)
		sandbox, err := api.VMOpen.Call(ctx, client, api.VMOpenParams{Token: token, Repo: api.Path(repo.Dir), Rev: "HEAD", Provider: provider})
		b.check(err)
		params := api.VMExecParams{
			SandboxParams: api.SandboxParams{Token: token, Sandbox: sandbox.ID}, SandboxCommand: api.SandboxCommand{Argv: []string{"true"}},
		}
		return b.timeTrue(func() (int, error) {
			run, err := api.VMExec.Call(ctx, client, params, wire.Streams{})
			return run.ExitCode, err
		})
	}
	sandbox, err := user.Client.Create(ctx, rest.CreateSandbox{})
	b.check(err)
	m := medians(10*b.rounds, []func() float64{runner("namespace"), runner("remote"), b.timeTrue(func() (int, error) {
		run, err := user.Client.Exec(ctx, sandbox.ID, rest.Command{Argv: []string{"true"}}, wire.Streams{})
		return run.ExitCode, err
	})})
	printRatio("remote exec of true, on loopback", m[1], m[0], "ms", "local exec", 2)
	printRatio("the API's exec of true, on loopback", m[2], m[0], "ms", "local exec", 2)
	_, err = user.Client.SetState(ctx, sandbox.ID, rest.Destroyed)
	b.check(err)
}

func (b *bench) timeTrue(run func() (exitCode int, err error)) func() float64 {
	return func() float64 {
		start := time.Now()
		code, err := run()
		if b.check(err); code != 0 {
			b.Fatalf("true exited with %d", code)
		}
		return milliseconds(time.Since(start))
	}
}

// churn has each client create a sandbox, write in it and destroy it, over and over, and then counts what is left.
func (b *bench) churn(server *served.Server) {
	harness.Eventually(b, "the server to be empty", func() bool { return len(server.Machines()) == 0 })
	mounts := func() int {
		text, err := os.ReadFile(fmt.Sprint("/proc/", server.PID(), "/mountinfo"))
		b.check(err)
		return strings.Count(string(text), "\n")
	}
	var clients []*rest.Client
	for i := range churnClients {
		clients = append(clients, rest.NewClient(server.Direct, server.User(fmt.Sprint("client", i)).Token, nil))
	}
	var made, refused atomic.Int64
	var working errgroup.Group
	before, span := mounts(), time.Duration(b.rounds)*churnRound
	end := time.Now().Add(span)
	for _, client := range clients {
		working.Go(func() error {
			for i := 0; time.Now().Before(end); i++ {
				switch err := visit(client, i%4 == 3); {
				case rest.Full.Of(err):
					refused.Add(1)
					time.Sleep(100 * time.Millisecond)
				case err != nil:
					return err
				default:
					made.Add(1)
				}
			}
			return nil
		})
	}
	b.check(working.Wait())
	files, err := os.ReadDir(server.Spool())
	b.check(err)
	host, err := clients[0].Host(context.Background())
	b.check(err)
	processes, extra, verdict := len(server.Machines()), mounts()-before, "holds"
	if processes != 0 || extra != 0 || len(files) != 0 || host.Machines != 0 {
		verdict = "MISSES"
	}
	fmt.Printf(rowFormat, fmt.Sprintf("processes/mounts/disks left by %d clients", churnClients), fmt.Sprintf("%d/%d/%d", processes, extra, len(files)),
		span, fmt.Sprintf("%d made, %d refused", made.Load(), refused.Load()), "", "none", verdict)
}

// visit returns once its sandbox is destroyed. A hasty one does not wait for that to boot.
func visit(client *rest.Client, hasty bool) error {
	ctx := context.Background()
	sandbox, err := client.Create(ctx, rest.CreateSandbox{})
	if err != nil {
		return err
	}
	if !hasty {
		run, err := client.Exec(ctx, sandbox.ID, rest.Command{Argv: []string{"sh", "-c", "echo >a; echo >/tmp/b"}}, wire.Streams{})
		if err != nil || run.ExitCode != 0 {
			return errors.Join(err, fmt.Errorf("a command ended as %+v", run))
		}
	}
	if _, err := client.SetState(ctx, sandbox.ID, rest.Destroyed); err != nil {
		return err
	}
	if sandbox, err = client.Await(ctx, sandbox.ID); err == nil && sandbox.State != rest.Destroyed {
		return fmt.Errorf("a sandbox ended as %s: %s", sandbox.State, sandbox.Reason)
	}
	return err
}
