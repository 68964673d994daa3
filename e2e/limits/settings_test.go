//go:build linux && limits

package limits

import (
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func TestSettings(t *testing.T) {
	file := func(content func(n int) string) func(*world, int) error {
		return func(w *world, n int) error {
			w.configure("view.tab_width = 3\n" + content(n))
			return w.count("3", 1, "cb", "config", "get", "view.tab_width")
		}
	}
	tryAll(t, []trial{
		{"a file", 256 * kib, "over the limit of 256 KiB", file(func(n int) string { return padded("", "#", n-len("view.tab_width = 3\n")) })},
		{"nesting", 32, "over 32 deep", func(w *world, n int) error {
			w.configure("egress.allow = " + strings.Repeat("[", n) + "1" + strings.Repeat("]", n))
			if _, err := w.run("cb", "config", "list"); err != nil && strings.Contains(err.Error(), "deep") {
				return err
			}
			return nil // it was parsed, though no key takes such a value
		}},
		{"a list", 4096, "over 4096 items", func(w *world, n int) error {
			w.configure("egress.allow = ['" + strings.Join(numbered("h%d.example", n), "', '") + "']\n")
			return w.count(".example", n, "cb", "config", "get", "egress.allow")
		}},
		{"credentials", 64, "over the limit of 64", func(w *world, n int) error {
			w.configure(harness.Lines("[egress.credentials.c%[1]d]\nhost = 'h%[1]d.example'\npaths = ['/a']\nenv = 'SECRET'", 1, n))
			_, err := w.run("cb", "config", "list")
			return err
		}},
		{"bindings", 16, "at most 16 bindings", func(w *world, n int) error {
			_, err := w.run("cb", "config", "set", "keys.help", "Z "+strings.Join(strings.Split("abcdefghijklmnopq"[:n], ""), ",Z "))
			return err
		}},
		{"a profile's name", 64, "64", func(w *world, n int) error {
			_, err := w.run("cb", "--profile", fill("p", n), "config", "list")
			return err
		}},
	})
}
