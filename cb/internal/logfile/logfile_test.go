package logfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLogKeepsTheLatestWithinItsBound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.log")
	half := strings.Repeat("x", MaxSize/2)
	for _, step := range []struct{ write, log, old string }{
		{"1" + half, "1" + half, ""},
		{"2", "1" + half + "2", ""},
		{"3" + half, "3" + half, "1" + half + "2"},
		{"4" + half + half, half + half, "3" + half},
	} {
		log, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(log, step.write)
		log.Close()
		current, _ := os.ReadFile(path)
		old, _ := os.ReadFile(path + ".old")
		if string(current) != step.log || string(old) != step.old {
			t.Fatalf("after write %.1s: %d bytes and %d old, want %d and %d", step.write, len(current), len(old), len(step.log), len(step.old))
		}
	}
}
