package worker

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"time"

	"code-browser/lib/codec"
)

// Program is the worker's executable.
const Program = "cb-parse"

// ParseLimit is how long a worker's parser may take over one file.
const ParseLimit = 2 * time.Second

// maxKept is the largest blob after which a worker is used again. The C library holds on to the memory of a tree.
const maxKept = 256 << 10

// maxLean is the most jobs after which a worker may wait long for another. By then it is twice the size of a new one.
const maxLean = 20

// A Failure is what one job did to its worker, or why the worker refused it. Other jobs are not affected.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Pool starts workers as they are needed, and ends those that are idle. It is safe for concurrent use.
type Pool struct {
	command func() (*exec.Cmd, error)
	slots   chan struct{}
	// A worker is killed after patience on one job. One that is idle lasts for linger, unless it is lean and alone.
	patience, linger, lastLinger time.Duration

	mu     sync.Mutex
	idle   []*process // the latest last
	closed bool
}

// NewPool returns a pool of at most size workers, each run by a new command.
func NewPool(size int, command func() (*exec.Cmd, error)) *Pool {
	return &Pool{
		command: command, slots: make(chan struct{}, size),
		patience: 2 * ParseLimit, linger: 50 * time.Millisecond, lastLinger: 30 * time.Second,
	}
}

// Size returns how many jobs can run at once.
func (p *Pool) Size() int { return cap(p.slots) }

// Do runs one job in a turn of its own.
func (p *Pool) Do(ctx context.Context, job Job, answer codec.Value) ([]byte, error) {
	turn := p.Turn()
	defer turn.End()
	return turn.Do(ctx, job, answer)
}

// A Turn gives consecutive jobs to one worker, as long as that lasts. It holds nothing until its first job.
type Turn struct {
	pool    *Pool
	holding bool
	worker  *process
}

// Turn returns a turn, which the caller must end.
func (p *Pool) Turn() *Turn { return &Turn{pool: p} }

// End lets others have the worker. A later job waits for one again.
func (t *Turn) End() {
	if t.worker != nil {
		t.pool.keep(t.worker)
	}
	if t.holding {
		<-t.pool.slots
	}
	t.worker, t.holding = nil, false
}

// Do runs a job, fills in the zero value answer, and also returns that as it was encoded. With no answer, the bytes
// are left for whoever gets them to check.
func (t *Turn) Do(ctx context.Context, job Job, answer codec.Value) ([]byte, error) {
	if !t.holding {
		select {
		case t.pool.slots <- struct{}{}:
			t.holding = true
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	for {
		if t.worker == nil {
			var err error
			if t.worker, err = t.pool.take(); err != nil {
				return nil, fmt.Errorf("cannot start the parser: %w", err)
			}
		}
		w, reused := t.worker, t.worker.jobs > 0
		limited, cancel := context.WithTimeout(ctx, t.pool.patience)
		spared := context.AfterFunc(limited, w.kill)
		refusal, encoded, err := w.exchange(job)
		intact := spared()
		cancel()
		if err == nil && len(refusal) == 0 && answer != nil {
			err, reused = codec.Decode(encoded, answer), false
		}
		if err != nil || !intact || len(job.Blob) > maxKept {
			w.end()
			t.worker = nil
		}
		switch {
		case err == nil && len(refusal) > 0:
			return nil, Failure(fmt.Sprintf("%.300s", refusal))
		case err == nil:
			return encoded, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !intact:
			return nil, Failure(fmt.Sprintf("the parser was stopped after %v", t.pool.patience))
		case !reused: // one that was reused may have died while it was idle
			return nil, Failure("the parser crashed or ran out of memory")
		}
	}
}

// Close ends the idle workers, and any other as soon as it is idle.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	for _, w := range idle {
		w.expiry.Stop()
		w.end()
	}
}

func (p *Pool) take() (w *process, err error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
		w.expiry.Stop()
	}
	p.mu.Unlock()
	if w != nil {
		return w, nil
	}
	cmd, err := p.command()
	if err != nil {
		return nil, err
	}
	return start(cmd)
}

func (p *Pool) keep(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		w.end()
		return
	}
	lifetime := p.linger
	if len(p.idle) == 0 && w.jobs <= maxLean {
		lifetime = p.lastLinger
	}
	p.idle, w.expiry = append(p.idle, w), time.AfterFunc(lifetime, func() { p.expire(w) })
}

func (p *Pool) expire(w *process) {
	p.mu.Lock()
	i := slices.Index(p.idle, w)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	p.mu.Unlock()
	if i >= 0 {
		w.end()
	}
}

type process struct {
	cmd    *exec.Cmd
	in     *bufio.Writer
	out    *bufio.Reader
	expiry *time.Timer
	jobs   int // how many it has been given
}

// tuning suits a process with one busy thread that spends its time in C, making and freeing small nodes. With a single
// processor, Go's runtime would hand that to another thread during every parse.
var tuning = []string{"GOMAXPROCS=2", "GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=65535"}

// start gives the worker its two pipes and nothing else: not the log, and of the environment only what cmd names.
func start(cmd *exec.Cmd) (*process, error) {
	cmd.Dir, cmd.Env = "/", append(cmd.Env, tuning...)
	var out io.Reader
	in, err := cmd.StdinPipe()
	if err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	return &process{cmd: cmd, in: bufio.NewWriterSize(in, pipeBuffer), out: bufio.NewReaderSize(out, pipeBuffer)}, nil
}

func (w *process) exchange(job Job) (refusal, answer []byte, err error) {
	w.jobs++
	if err := writeFrames(w.in, codec.Encode(&job), job.Blob); err != nil {
		return nil, nil, err
	}
	return readFrames(w.out)
}

func (w *process) kill() { _ = w.cmd.Process.Kill() }

func (w *process) end() {
	w.kill()
	_ = w.cmd.Wait() // it reports the kill
}
