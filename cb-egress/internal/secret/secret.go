// Package secret fetches the secrets that credentials name, and hides them in whatever comes back.
package secret

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"code-browser/lib/bounded"
	"code-browser/lib/egress"
	"code-browser/lib/subprocess"
)

const (
	// A secret's length in bytes. Hiding a shorter one would damage innocent replies.
	minSize, maxSize = 8, 8 << 10
	// freshFor is how long a secret is used before it is fetched again, and retryAfter how long a failure stands.
	freshFor, retryAfter = time.Minute, time.Second
	commandTimeout       = 30 * time.Second
	// remembered is how many of a rotating secret's values stay hidden.
	remembered = 4
)

// A Key is a checked credential and its secret.
type Key struct {
	egress.Credential

	mu     sync.Mutex
	values []string // newest first
	err    error
	stale  time.Time
}

// Value returns what the credential's header is set to. The spellings of the secret come with it, even on failure.
func (k *Key) Value() (header string, hide Mask, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().After(k.stale) {
		k.refresh()
	}
	if k.err != nil {
		return "", k.mask(), fmt.Errorf("the credential %q has no secret: %w", k.Name, k.err)
	}
	return k.header(), k.mask(), nil
}

// Known returns the spellings of the secrets that have been used, and fetches none.
func (k *Key) Known() Mask {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.mask()
}

func (k *Key) mask() (hide Mask) {
	for _, value := range k.values {
		hide = append(hide, spellings(value)...)
		if k.User != "" {
			hide = append(hide, spellings(k.basic(value))...)
		}
	}
	return hide
}

func (k *Key) header() string {
	if k.User != "" {
		return "Basic " + k.basic(k.values[0])
	}
	return strings.TrimSpace(k.Scheme + " " + k.values[0])
}

func (k *Key) basic(password string) string {
	return base64.StdEncoding.EncodeToString([]byte(k.User + ":" + password))
}

func (k *Key) refresh() {
	value, err := fetch(k.Credential)
	if err == nil {
		err = k.remember(value)
	}
	if k.err = err; err != nil {
		k.stale = time.Now().Add(retryAfter)
		return
	}
	k.stale = time.Now().Add(freshFor)
}

// remember makes a secret the newest, if it can be one.
func (k *Key) remember(value string) error {
	value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
	if len(value) < minSize || len(value) > maxSize || strings.ContainsFunc(value, unprintable) {
		return fmt.Errorf("it must be one line of %d to %d ASCII characters", minSize, maxSize)
	}
	earlier := slices.DeleteFunc(k.values, func(old string) bool { return old == value })
	k.values = append([]string{value}, earlier[:min(len(earlier), remembered-1)]...)
	return nil
}

// fetch returns errors that the client will read, so they hold no path and none of a command's output.
func fetch(c egress.Credential) (string, error) {
	switch {
	case c.Env != "":
		if value := os.Getenv(c.Env); value != "" {
			return value, nil
		}
		return "", errors.New("its variable is not set; set it where the proxy starts")
	case c.File != "":
		value, err := readFile(c.File)
		if err != nil {
			return "", errors.New("its file cannot be read; check the path and the permissions")
		}
		return value, nil
	}
	value, err := run(c.Command)
	if err != nil {
		return "", errors.New("its command failed; run it by hand to see why")
	}
	return value, nil
}

func readFile(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a FIFO would wait
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, 2*maxSize))
	return string(content), err
}

func run(argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	out := bounded.NewBuffer(2*maxSize, io.ErrShortBuffer)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout = out
	err := subprocess.Run(cmd)
	return out.String(), err
}
