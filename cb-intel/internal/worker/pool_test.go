package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"code-browser/lib/codec"
)

// A report is what the test's worker answers with.
type report struct {
	pid     int
	blob    string
	environ string
}

func (r *report) Code(c *codec.Codec) {
	codec.Int(c, &r.pid)
	codec.String(c, &r.blob, &r.environ)
}

// TestMain makes this program a worker, which does as each job's word says.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "as-worker" {
		os.Exit(m.Run())
	}
	_ = Serve(os.Stdin, os.Stdout, func(job Job) (codec.Value, error) {
		switch job.Word {
		case "crash":
			os.Exit(3)
		case "hang":
			_, _ = os.Stdin.Read(make([]byte, 1))
		case "refuse":
			return nil, errors.New("not this one")
		case "garble":
			_, _ = os.Stdout.Write([]byte{0, 1, 0xff})
		case "flood":
			_, _ = os.Stdout.Write([]byte{0, 0xff, 0xff, 0xff, 0x7f})
		}
		return &report{os.Getpid(), string(job.Blob), strings.Join(os.Environ(), " ")}, nil
	})
}

func newPool(t *testing.T, size int) *Pool {
	p := NewPool(size, func() (*exec.Cmd, error) {
		self, err := os.Executable()
		return exec.Command(self, "as-worker"), err
	})
	p.patience = time.Minute
	t.Cleanup(p.Close)
	return p
}

func echo(t *testing.T, p *Pool, blob string) (r report) {
	t.Helper()
	if _, err := p.Do(t.Context(), Job{Blob: []byte(blob)}, &r); err != nil || r.blob != blob {
		t.Errorf("got %.20q, %v", r.blob, err)
	}
	return r
}

func waitGone(t *testing.T, pid int) {
	t.Helper()
	for retry, deadline := time.Tick(time.Millisecond), time.After(30*time.Second); syscall.Kill(pid, 0) == nil; {
		select {
		case <-retry:
		case <-deadline:
			t.Fatalf("worker %d is still there", pid)
		}
	}
}

func TestAFaultCostsOneJob(t *testing.T) {
	p := newPool(t, 1)
	for word, want := range map[string]string{"crash": "crashed", "garble": "crashed", "flood": "crashed", "refuse": "not this one", "hang": "stopped after"} {
		echo(t, p, "before")
		if word == "hang" {
			p.patience = 50 * time.Millisecond
		}
		_, err := p.Do(t.Context(), Job{Word: word}, new(report))
		if failure, _ := errors.AsType[Failure](err); !strings.Contains(string(failure), want) {
			t.Errorf("%s: got %v", word, err)
		}
		p.patience = time.Minute
		echo(t, p, "after")
	}
}

func TestWorkersAreReusedUntilTheyDieOrGrow(t *testing.T) {
	t.Setenv("CB_TEST_SECRET", "1")
	p := newPool(t, 4)
	first := echo(t, p, "a")
	if strings.Contains(first.environ, "SECRET") {
		t.Errorf("the worker was given %s", first.environ)
	}
	if echo(t, p, strings.Repeat("b", maxKept+1)).pid != first.pid {
		t.Error("an idle worker was not used")
	}
	waitGone(t, first.pid)
	if err := syscall.Kill(echo(t, p, "c").pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	echo(t, p, "d")
}

func TestPoolKeepsToItsSizeAndEmpties(t *testing.T) {
	p := newPool(t, 2)
	p.linger = time.Minute
	var pids sync.Map
	var running sync.WaitGroup
	for i := range 20 {
		running.Go(func() { pids.Store(echo(t, p, fmt.Sprint(i)).pid, true) })
	}
	running.Wait()
	if len(p.idle) > 2 {
		t.Errorf("there are %d workers", len(p.idle))
	}
	p.Close()
	for pid := range pids.Range {
		waitGone(t, pid.(int))
	}

	p = newPool(t, 1)
	p.lastLinger = time.Millisecond
	waitGone(t, echo(t, p, "a").pid)
}

func TestCancellingIsNoFailureOfTheFile(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := newPool(t, 1).Do(ctx, Job{Word: "hang"}, new(report)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
