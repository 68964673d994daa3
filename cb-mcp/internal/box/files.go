package box

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"code-browser/lib/api"
)

// argument returns a path as a command's argument, which travels as JSON.
func argument(path api.Path) (string, error) {
	if path == "" || !utf8.ValidString(string(path)) || strings.ContainsAny(string(path), "\x00\n") {
		return "", fmt.Errorf("the path %.200q is empty, is not UTF-8 or has a newline; give another, or use run_in_repository", path)
	}
	return string(path), nil
}

// Write replaces a file of the checkout in one step, or makes it and its directories.
func (b *Box) Write(ctx context.Context, path api.Path, content string) error {
	name, err := argument(path)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.write(ctx, name, content)
}

func (b *Box) write(ctx context.Context, name, content string, digest ...string) error {
	if len(content) > MaxFile {
		return fmt.Errorf("the file would be over the limit of %d MiB; make it with run_in_repository", MaxFile>>20)
	}
	_, err := b.output(ctx, content, append([]string{"write", name, strconv.Itoa(len(content))}, digest...)...)
	return err
}

// Edit replaces a file with what change makes of it, unless somebody else writes it meanwhile.
func (b *Box) Edit(ctx context.Context, path api.Path, change func(string) (string, error)) error {
	name, err := argument(path)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	before, err := b.output(ctx, "", "read", name)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err != nil {
		return err
	}
	return b.write(ctx, name, after, fmt.Sprintf("%x", sha256.Sum256([]byte(before))))
}
