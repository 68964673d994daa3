package vm

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/settings"
)

func TestAProbeIsRemembered(t *testing.T) {
	file, failure := filepath.Join(t.TempDir(), "probe"), errors.New("no boot")
	fails, works := func() error { return failure }, func() error { return nil }
	if first, second := remembered(file, fails), remembered(file, works); first == nil || second == nil || second.Error() != "no boot" {
		t.Errorf("a failure: %v, then %v", first, second)
	}
	if err := os.Chtimes(file, time.Time{}, time.Now().Add(-failureLife)); err != nil {
		t.Fatal(err)
	}
	if first, second := remembered(file, works), remembered(file, fails); first != nil || second != nil {
		t.Errorf("a day later: %v, then %v", first, second)
	}
}

func TestACheckNamesAllThatIsLacking(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("CB_GUEST", t.TempDir())
	_, noImage := findImage()
	for remedy, p := range map[string]provider.Provider{"install QEMU": new(QEMU), "run make install again": VZ{}} {
		_, err := p.Check(t.Context(), settings.Sandbox{Emulate: true})
		if got := provider.Problems(err); len(got) != 2 || !strings.Contains(got[0], remedy) || got[1] != noImage.Error() {
			t.Errorf("%s lacks %q", p.Traits().Name, got)
		}
	}
}

func TestArguments(t *testing.T) {
	h := hardware{Disks: []disk{{Path: "/a,readonly=off", ReadOnly: true}}}
	mac := strings.Join(arguments(h, "hvf", "darwin", "arm64"), " ")
	for _, want := range []string{"-nic none", "-machine virt,", "-accel hvf -cpu host", "readonly=on,", "filename=/a,,readonly=off "} {
		if !strings.Contains(mac, want) {
			t.Errorf("no %q in %s", want, mac)
		}
	}
	if strings.Contains(mac, "-sandbox") || !slices.Contains(arguments(h, "kvm", "linux", "amd64"), "-sandbox") {
		t.Error("QEMU has a seccomp filter on Linux alone")
	}
}

// Only a Mac compiles the helper, so nothing else would notice the two drifting apart.
func TestTheHelperReadsEveryField(t *testing.T) {
	source, err := os.ReadFile("../../../cb-vz/main.go")
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(description{hardware: hardware{Disks: []disk{{}}}})
	names := func(pattern string, in []byte) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(in, -1) {
			found = append(found, string(match[1]))
		}
		return slices.Sorted(slices.Values(found))
	}
	if written, read := names(`"(\w+)":`, text), names(`json:"(\w+)"`, source); len(read) == 0 || !slices.Equal(written, read) {
		t.Errorf("cb-vm writes %v, and cb-vz reads %v", written, read)
	}
}
