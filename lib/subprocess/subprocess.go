// Package subprocess runs a program of the user's for its answer, such as a password manager.
package subprocess

import (
	"errors"
	"os/exec"
	"time"
)

// Run runs cmd outside every repository, so that none can configure it. It does not wait for a daemon that cmd has
// started and that holds its output open, as gpg's agent may, nor take that for a failure.
func Run(cmd *exec.Cmd) error {
	prepare(cmd)
	return outcome(cmd.Run())
}

// Output is Run, and returns the standard output.
func Output(cmd *exec.Cmd) ([]byte, error) {
	prepare(cmd)
	out, err := cmd.Output()
	return out, outcome(err)
}

func prepare(cmd *exec.Cmd) { cmd.Dir, cmd.WaitDelay = "/", time.Second }

func outcome(err error) error {
	if errors.Is(err, exec.ErrWaitDelay) { // which comes only after a good exit
		return nil
	}
	return err
}
