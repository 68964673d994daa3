package github

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/settings"
)

func TestEndpoint(t *testing.T) {
	for origin, want := range map[string]string{
		"https://github.com":              "https://api.github.com/graphql",
		"https://acme.ghe.com":            "https://api.acme.ghe.com/graphql",
		"https://git.example:8443":        "https://git.example:8443/api/graphql",
		"https://github.com.evil.example": "https://github.com.evil.example/api/graphql",
		"https://a.acme.ghe.com":          "https://a.acme.ghe.com/api/graphql",
	} {
		if got := endpoint(origin); got != want {
			t.Errorf("%s: got %s, want %s", origin, got, want)
		}
	}
}

func TestEachVariableIsForOneHost(t *testing.T) {
	hosts := []string{"github.com", "gist.github.com", "acme.ghe.com", "git.example", "git.example:8443", "a.git.example"}
	for named, want := range map[string]string{
		"":                     "map[github.com:cloud]",
		"github.com":           "map[github.com:cloud]",
		"acme.ghe.com":         "map[acme.ghe.com:cloud]",
		"https://Git.Example/": "map[git.example:server github.com:cloud]",
	} {
		env, got := map[string]string{"GH_HOST": named, "GITHUB_TOKEN": "cloud", "GH_ENTERPRISE_TOKEN": "server"}, map[string]string{}
		for _, host := range hosts {
			if token := fromEnvironment(func(name string) string { return env[name] }, host); token != "" {
				got[host] = token
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("with GH_HOST=%s: got %v, want %s", named, got, want)
		}
	}
}

func TestPauseEnd(t *testing.T) {
	now := time.Unix(1000, 0)
	for _, c := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"7"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"1900"}}, 7 * time.Second},
		{http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"1900"}}, 15 * time.Minute},
		{http.Header{"X-Ratelimit-Remaining": {"12"}, "X-Ratelimit-Reset": {"1900"}}, time.Minute},
		{http.Header{"Retry-After": {"soon"}}, time.Minute},
		{http.Header{"Retry-After": {"999999999"}}, maxPause},
	} {
		if got := pauseEnd(c.header, now).Sub(now); got != c.want {
			t.Errorf("%v: got %v, want %v", c.header, got, c.want)
		}
	}
}

func TestTheHoursLastWritePausesTheHost(t *testing.T) {
	h, first := newHost("http://127.0.0.1:1", func() settings.GitHub { return settings.GitHub{WriteInterval: 1} }), time.Now().Add(-time.Minute)
	h.writes = []time.Time{first.Add(-time.Hour)}
	for range writesPerHour - 1 {
		h.writes = append(h.writes, first)
	}
	if err := h.pace(t.Context()); err != nil {
		t.Fatal(err)
	}
	if failure, ok := errors.AsType[*remote.Failure](h.pace(t.Context())); !ok || !failure.Until.Equal(first.Add(time.Hour)) {
		t.Errorf("got %v", failure)
	}
}
