//go:build linux

package namespace

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMeter(t *testing.T) {
	const limit, free = 1 << 20, 1 << 30
	content := make([]byte, 2*limit)
	rand.Read(content)
	write := func(m *meter, folder string) {
		root, err := os.OpenRoot(m.dir)
		if err != nil {
			t.Fatal(err)
		}
		defer root.Close()
		if root.MkdirAll(folder, 0o755) != nil || root.WriteFile(folder+"big", content, 0o644) != nil {
			t.Fatal("cannot write")
		}
	}

	m := newMeter(t.TempDir(), limit, free)
	if m.over(free - 9*limit) {
		t.Error("what others wrote was counted")
	}
	m.due = time.Now().Add(time.Hour)
	m.over(free + 9*limit)
	if write(m, "plain/"); !m.over(free + 7*limit) {
		t.Error("what others freed made room")
	}

	m = newMeter(t.TempDir(), limit, free)
	if write(m, strings.Repeat(strings.Repeat("x", 250)+"/", 20)); !m.over(free - 2*limit) {
		t.Error("a file that cannot be reached was not counted")
	}
}

func TestAVolumeThatIsOverItsLimitMayShrinkButNotGrow(t *testing.T) {
	const limit, free = 1 << 20, 1 << 30
	m, volume := newMeter(t.TempDir(), limit, free), t.TempDir()
	overAt := func(size int) bool {
		content := make([]byte, size)
		rand.Read(content)
		if err := os.WriteFile(volume+"/big", content, 0o644); err != nil {
			t.Fatal(err)
		}
		m.due = time.Time{}
		return m.over(free)
	}
	overAt(2 * limit)
	m.addVolume(volume)
	if got := [...]bool{overAt(2 * limit), overAt(20 * limit), overAt(0), overAt(2 * limit)}; got != [...]bool{false, true, false, true} {
		t.Errorf("got %v", got)
	}
}
