package terminal

import (
	"context"
	"encoding/base64"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"code-browser/lib/desktop"
)

// Copy puts text on the clipboard with OSC 52, which also works over SSH.
func (t *Terminal) Copy(text string) {
	// A dead terminal is noticed by the reader.
	_, _ = io.WriteString(t.tty, "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(text))+"\a")
}

// CopyThroughTmux hands text to the tmux that this window runs in, if any. As it comes, tmux ignores OSC 52 from
// programs but sends its own buffers on. A tmux found under the untrusted directory is not run.
func CopyThroughTmux(ctx context.Context, text, untrusted string) error {
	if os.Getenv("TMUX") == "" {
		return nil
	}
	tmux, err := desktop.LookOutside("tmux", untrusted)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, tmux, "load-buffer", "-w", "-")
	cmd.Dir, cmd.Stdin = "/", strings.NewReader(text)
	return cmd.Run()
}
