package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailureLeavesTheOldFileAndNoDraft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, func(draft *os.File) error {
		_, _ = draft.WriteString("half")
		return io.ErrUnexpectedEOF
	})
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); !errors.Is(err, io.ErrUnexpectedEOF) || string(content) != "old" || len(files) != 1 {
		t.Errorf("got %v, with %q among %v", err, content, files)
	}
}
