package store

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func draft(t *testing.T, s *Store, content string) *Draft {
	t.Helper()
	d, err := s.Draft(-1)
	if err == nil {
		_, err = io.WriteString(d, content)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestPruneSparesWhatIsInUseAndWhatIsNotItsOwn(t *testing.T) {
	s := New(t.TempDir(), 100)
	if err := draft(t, s, "old").Commit("old"); err != nil {
		t.Fatal(err)
	}
	reading, _, err := s.Open("old")
	if err != nil {
		t.Fatal(err)
	}
	defer reading.Close()
	live := draft(t, s, "live")
	draft(t, s, "dead!").close()
	strangers := []string{filepath.Join(s.objects(), "notes"), filepath.Join(s.drafts(), "letter")}
	for _, path := range strangers {
		if err := os.WriteFile(path, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	if removed, err := New(s.dir, 0).Prune(); removed != (Usage{1, 8}) || err != nil {
		t.Errorf("removed %+v, %v", removed, err)
	}
	if content, err := io.ReadAll(reading); string(content) != "old" || s.Has("old") {
		t.Errorf("the reader of a pruned object got %q, %v", content, err)
	}
	if err := live.Commit("live"); err != nil {
		t.Error(err)
	}
	if stored, drafts, err := s.Usage(); stored != (Usage{1, 4}) || drafts != (Usage{}) || err != nil {
		t.Errorf("there is %+v and %+v, %v", stored, drafts, err)
	}
	for _, path := range strangers {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
}

func TestDraftsShareOneLimit(t *testing.T) {
	s := New(t.TempDir(), 5)
	first, second := draft(t, s, "123"), draft(t, s, "45")
	if _, err := second.Write([]byte("6")); err == nil {
		t.Error("a draft grew past the limit")
	}
	first.Discard()
	second.Discard()
	draft(t, s, "12345").Discard()
}
