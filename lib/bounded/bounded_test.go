package bounded

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestABufferTakesItsLimitAndNoMore(t *testing.T) {
	full := errors.New("full")
	b := NewBuffer(3, full)
	if _, err := io.WriteString(b, "abc"); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := io.Copy(b, io.LimitReader(strings.NewReader("d"), 1)); !errors.Is(err, full) || b.String() != "abc" {
		t.Errorf("past it: %q, %v", b, err)
	}
}

func TestAHeadTakesAllAndKeepsTheStart(t *testing.T) {
	h := &Head{Limit: 3}
	for range 3 {
		if n, err := io.WriteString(h, "ab"); n != 2 || err != nil {
			t.Errorf("wrote %d, %v", n, err)
		}
	}
	if h.String() != "aba" {
		t.Errorf("kept %q", h)
	}
}

func TestTextEndsWithAWholeCharacter(t *testing.T) {
	for in, want := range map[string]string{"": "", "aé": "aé", "abé": "ab", "a\xffbc": "ab"} {
		if got := Text(in, 3); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}
