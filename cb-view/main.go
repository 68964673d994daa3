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
		return app.Run(whileLauncherLives(cmd.Context()), p, req)
	}))
}

// whileLauncherLives returns a context that ends with the cb that started this window, if one did.
func whileLauncherLives(ctx context.Context) context.Context {
	fd, err := strconv.Atoi(os.Getenv("CB_LIFELINE"))
	if err != nil {
		return ctx
	}
	os.Unsetenv("CB_LIFELINE")
	syscall.CloseOnExec(fd)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.NewFile(uintptr(fd), "lifeline"))
	}()
	return ctx
}
