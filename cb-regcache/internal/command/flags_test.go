package command

import (
	"context"
	"io"
	"strings"
	"testing"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]size{"0": 0, "7B": 7, "20GiB": 20 << 30, "20 gib": 20 << 30, "1.5G": 3 << 29, "2MB": 2e6, "1TiB": 1 << 40} {
		var got size
		if err := got.Set(text); got != want || err != nil {
			t.Errorf("%q is %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "20", "GiB", "-1G", "1e3G", "1.2.3M", "20 gigs", "9999999999T"} {
		if err := new(size).Set(text); err == nil {
			t.Errorf("%q is a size", text)
		}
	}
	for s, want := range map[size]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", defaultLimit: "20 GiB"} {
		if s.String() != want {
			t.Errorf("%d is shown as %s", s, s)
		}
	}
}

func TestUpstreams(t *testing.T) {
	for text, want := range map[string]string{
		"Registry.test": "registry.test:443", "http://registry.test/": "registry.test:80", "https://registry.test:5000/v2/": "registry.test:5000",
		"docker.io": "registry-1.docker.io:443",
	} {
		if _, got, err := parseUpstream(text); got.String() != want || err != nil {
			t.Errorf("%q is %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "ftp://registry.test", "https://ada:hush@registry.test", "https://ada:hush/@registry.test", "registry.test/team"} {
		if _, _, err := parseUpstream(text); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestAnEmptyFlagIsNotOneThatWasLeftOut(t *testing.T) {
	t.Setenv("CB_HOME", t.TempDir())
	ended, end := context.WithCancel(t.Context())
	end() // so that a mirror that does start returns
	const serve = "serve --upstream registry.test --listen 0 "
	for _, args := range []string{"prune --dir=", "stats --dir=", serve + "--dir=", serve + "--listen=", serve + "--tls-cert= --tls-key="} {
		root := Root()
		root.SetArgs(strings.Fields(args))
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
		if err := root.ExecuteContext(ended); err == nil || !strings.Contains(err.Error(), "is empty") {
			t.Errorf("%s gives %v", args, err)
		}
	}
}
