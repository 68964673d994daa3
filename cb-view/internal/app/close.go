package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
)

// closeTimeout is how long a closing window waits for the store. It is within the time that cb gives it.
const closeTimeout = 1500 * time.Millisecond

// finish saves what the user typed. What the store will not take goes into a file and onto the terminal, since
// either of the two may be the reason.
func (a *app) finish(p profile.Profile) {
	a.space.Message = workspace.Message{}
	a.desk.Flush()
	for timeout := time.After(closeTimeout); a.desk.Busy() && timeout != nil; {
		select {
		case callback := <-a.run.Callbacks():
			callback()
		case <-timeout:
			timeout = nil
		}
	}
	if message := a.space.Message; message.Failed {
		fmt.Fprintln(os.Stderr, "cb:", safetext.Line(message.Text))
	} else if a.desk.Busy() {
		fmt.Fprintln(os.Stderr, "cb: the store did not answer in time, so the last marks may not be saved")
	}
	stranded := a.desk.Stranded()
	if stranded == "" {
		return
	}
	where := "nowhere else"
	if file, err := os.CreateTemp(p.Data, "unsent-*.md"); err == nil {
		if _, err := file.WriteString(stranded); errors.Join(err, file.Close()) == nil {
			where = "in " + file.Name()
		}
	}
	fmt.Fprintf(os.Stderr, "cb: the store did not take this text. It is here, and %s:\n\n%s", safetext.Line(where), safetext.Block(stranded))
	a.err = cmp.Or(a.err, error(cli.Exit(1)))
}
