package devbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"code-browser/lib/atomicfile"
	"code-browser/lib/subprocess"
)

const (
	// sourceVersion is that of the files in which sources are remembered.
	sourceVersion = 1
	commandTime   = 30 * time.Second
	maxSource     = 16 << 10
)

// A TokenSource says where the user's token for a repository is, and never holds it. At most one field is set. Sources
// are remembered on the user's machine only, so a server can never choose what is read or run there.
type TokenSource struct {
	Env  string `json:"env,omitempty"`
	File string `json:"file,omitempty"`
	// Command is a line for sh.
	Command string `json:"command,omitempty"`
}

// IsZero reports whether there is no source.
func (s TokenSource) IsZero() bool { return s == TokenSource{} }

// read returns errors that repeat neither the source nor its content, since a user may have given the token in its place.
func (s TokenSource) read(ctx context.Context) (string, error) {
	var text []byte
	switch {
	case s.Env != "":
		if text = []byte(os.Getenv(s.Env)); len(text) == 0 {
			return "", errors.New("the variable that --token-env names is not set")
		}
	case s.File != "":
		file, err := os.Open(s.File)
		if err == nil {
			defer file.Close()
			text, err = io.ReadAll(io.LimitReader(file, maxSource))
		}
		if err != nil {
			return "", fmt.Errorf("cannot read the file that --token-file names: %w", errors.Unwrap(err))
		}
	default:
		ctx, cancel := context.WithTimeout(ctx, commandTime)
		defer cancel()
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", s.Command)
		if term.IsTerminal(int(os.Stderr.Fd())) { // anywhere else, what it says might be kept
			cmd.Stderr = os.Stderr
		}
		var err error
		if text, err = subprocess.Output(cmd); err != nil {
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				err = fmt.Errorf("it took over %s", commandTime)
			}
			return "", fmt.Errorf("the command of --token-command failed: %w", err)
		}
	}
	// A password manager puts its notes on later lines.
	token, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), "\n")
	if token = strings.TrimSpace(token); token == "" {
		return "", errors.New("the token's source is empty")
	}
	return token, nil
}

type remembered struct {
	Version int `json:"version"`
	TokenSource
}

func (c *Client) sourceFile(id string) string {
	return filepath.Join(c.dir, fmt.Sprintf("source-%.16x.json", sha256.Sum256([]byte(c.URL+" "+id))))
}

func (c *Client) remember(id string, source TokenSource) error {
	text, _ := json.Marshal(remembered{sourceVersion, source}) // strings always can be
	if err := cmp.Or(os.MkdirAll(filepath.Dir(c.sourceFile(id)), 0o700), atomicfile.Write(c.sourceFile(id), text)); err != nil {
		return fmt.Errorf("cannot note where the box's token comes from: %w", err)
	}
	return nil
}

func (c *Client) recall(id string) (TokenSource, error) {
	var r remembered
	if text, _ := os.ReadFile(c.sourceFile(id)); json.Unmarshal(text, &r) != nil || r.Version != sourceVersion || r.IsZero() {
		return TokenSource{}, errors.New("this machine does not know where it came from")
	}
	return r.TokenSource, nil
}

func (c *Client) forget(id string) { os.Remove(c.sourceFile(id)) }
