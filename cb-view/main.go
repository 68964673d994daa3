// Command cb-view is a window of cb: it draws a change and takes keys, and owns no data.
package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/cb-view/internal/app"
	"code-browser/lib/cli"
	"code-browser/lib/openargs"
)

func main() {
	// cb open starts this program under the name cb, so that errors name the command that the user typed.
	cli.Main(openargs.Command(filepath.Base(os.Args[0]), func(cmd *cobra.Command, req openargs.Request) error {
		p, err := cli.Profile(cmd)
		if err != nil {
			return err
		}
		return app.Run(whileLauncherLives(cmd.Context()), p, req, inherited("CB_OPENING"))
	}))
}

// inherited returns the descriptor that cb open has named in a variable, or nil if this program was run by itself.
func inherited(variable string) io.ReadCloser {
	fd, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		return nil
	}
	os.Unsetenv(variable)
	syscall.CloseOnExec(fd)
	_ = syscall.SetNonblock(fd, true) // a blocking read would work too, on a thread of its own
	return os.NewFile(uintptr(fd), variable)
}

// whileLauncherLives returns a context that ends with the cb that started this window, if one did.
func whileLauncherLives(ctx context.Context) context.Context {
	lifeline := inherited("CB_LIFELINE")
	if lifeline == nil {
		return ctx
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, lifeline)
	}()
	return ctx
}
