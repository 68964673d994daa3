//go:build linux && limits

package limits

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

func TestSandboxes(t *testing.T) {
	tryAll(t, []trial{
		{"output", mib, errCut.Error(), func(w *world, n int) error {
			w.add("a", fill("Q", n))
			out, err := w.run("cb", "run", "--json", "--", "cat", "a")
			if strings.Contains(out, `"truncated":true`) {
				return errCut
			}
			return whole(out, err, "Q", n)
		}},
		{"at once", 6, "6 sandboxes are running", func(w *world, n int) error {
			w.add("a", "a\n")
			for range n - 1 {
				cmd := w.home.Command("cb", "run", "-C", w.repo.Dir, "--", "sh", "-c", "echo ready; cat")
				in, err := cmd.StdinPipe()
				w.must(err)
				out, err := cmd.StdoutPipe()
				w.must(err)
				w.must(cmd.Start())
				defer func() { in.Close(); w.must(cmd.Wait()) }()
				_, err = bufio.NewReader(out).ReadString('\n')
				w.must(err)
			}
			return w.count("a", 1, "cb", "run", "--", "cat", "a")
		}},
		{"a file, on a disk of 1 GiB", 1024 * mib, "size limit", func(w *world, n int) error {
			w.add("a", "a\n")
			w.configure(usualSettings + "sandbox.disk_gib = 1\n")
			_, err := w.run("cb", "run", "--", "sh", "-c", fmt.Sprint("truncate -s ", n, " sparse; exit $?"))
			return err
		}},
	})
}
