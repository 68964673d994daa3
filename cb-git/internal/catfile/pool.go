// Package catfile reads objects through long-lived git cat-file processes, since a question costs a fraction of what
// a new process does.
package catfile

import (
	"sync"
	"sync/atomic"
	"time"

	"code-browser/cb-git/internal/git"
)

const (
	maxIdle = 2
	// patience is how long to wait for a busy process: about what it costs to start another.
	patience = 2 * time.Millisecond
)

// A Pool holds the processes of one repository. It is safe for concurrent use.
type Pool struct {
	runner   *git.Runner
	command  git.Command
	lifetime time.Duration
	idle     chan *git.Process
	alive    atomic.Int32

	mu     sync.Mutex
	expiry *time.Timer
	closed bool
}

// NewPool returns a pool that starts processes as needed, and ends them once it has gone unused for lifetime.
func NewPool(runner *git.Runner, lifetime time.Duration) *Pool {
	return &Pool{runner: runner, command: git.CatFile, lifetime: lifetime, idle: make(chan *git.Process, maxIdle)}
}

// Once returns a pool that starts a process for each question, and lets it use more memory than one that stays. That
// pays for hundreds of blobs.
func Once(runner *git.Runner) *Pool { return &Pool{runner: runner, command: git.CatMany, closed: true} }

// Close ends the idle processes. The pool still answers, but keeps no process afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	if p.expiry != nil {
		p.expiry.Stop()
	}
	p.mu.Unlock()
	p.drain()
}

// take returns a process for the caller alone, who must keep or discard it.
func (p *Pool) take() (process *git.Process, reused bool, err error) {
	select {
	case process := <-p.idle:
		return process, true, nil
	default:
	}
	if !p.alive.CompareAndSwap(0, 1) {
		select {
		case process := <-p.idle:
			return process, true, nil
		case <-time.After(patience):
			p.alive.Add(1)
		}
	}
	if process, err = p.runner.Start(git.Call{Command: p.command}); err != nil {
		p.alive.Add(-1)
	}
	return process, false, err
}

// keep takes back a process whose answers have all been read.
func (p *Pool) keep(process *git.Process) {
	if !p.shelve(process) {
		_ = p.discard(process)
	}
}

func (p *Pool) shelve(process *git.Process) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) == maxIdle {
		return false
	}
	p.idle <- process
	if p.expiry == nil {
		p.expiry = time.AfterFunc(p.lifetime, p.drain)
	} else {
		p.expiry.Reset(p.lifetime)
	}
	return true
}

// discard ends a process and returns how it failed.
func (p *Pool) discard(process *git.Process) error {
	p.alive.Add(-1)
	process.Kill()
	return process.Wait()
}

func (p *Pool) drain() {
	for {
		select {
		case process := <-p.idle:
			_ = p.discard(process)
		default:
			return
		}
	}
}
