package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	ghapi "github.com/cli/go-gh/v2/pkg/api"
	"github.com/cli/go-gh/v2/pkg/auth"

	"code-browser/cb-store/internal/remote"
	"code-browser/cb-store/internal/token"
	"code-browser/lib/build"
	"code-browser/lib/forge"
	"code-browser/lib/settings"
)

const (
	requestTimeout = time.Minute
	maxRedirects   = 5
	// tokenLife is how long a token is used before its source is asked again.
	tokenLife = 5 * time.Minute
	// writesPerHour is the most that GitHub lets an account create.
	writesPerHour = 500
	// The sizes of a page: the most that GitHub gives, and the least that a slow server is asked for.
	maxPage, minPage = 100, 10
)

// A host is one server, and what has been learned about it.
type host struct {
	origin, name string
	settings     func() settings.GitHub

	// old is set once the server has rejected a newer field, and timeouts counts the reads that it gave up on.
	old      atomic.Bool
	timeouts atomic.Int32

	mu      sync.Mutex
	session *session

	pacing sync.Mutex
	writes []time.Time // of the last hour
}

// A session is a token, and the client that sends it.
type session struct {
	client  *http.Client
	scrub   *strings.Replacer
	source  string
	expires time.Time
}

func newHost(origin string, current func() settings.GitHub) *host {
	return &host{origin: origin, name: forge.Host(origin), settings: current}
}

// endpoint is made from the host alone, and never from a URL that a server has sent.
func endpoint(origin string) string {
	if host := forge.Host(origin); auth.NormalizeHostname(host) == host && (host == dotCom || auth.IsTenancy(host)) {
		return "https://api." + host + "/graphql"
	}
	return origin + "/api/graphql"
}

func (h *host) pageSize() int { return max(maxPage>>min(h.timeouts.Load(), 8), minPage) }

func (h *host) connect(ctx context.Context) (*session, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	source := h.settings().Auth
	if s := h.session; s != nil && s.source == source && time.Now().Before(s.expires) {
		return s, nil
	}
	secret, err := findToken(ctx, source, h.name)
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(endpoint(h.origin))
	if err != nil {
		return nil, err
	}
	// Each option that is left out would be filled in from gh's own settings, some of which reroute the token.
	// APIHost takes no colon, and for an IPv6 address the token goes by Host.
	client, err := ghapi.NewHTTPClient(ghapi.ClientOptions{
		Host: u.Hostname(), APIHost: strings.ReplaceAll(u.Hostname(), ":", "-"), AuthToken: secret, Transport: verbatim{},
		LogIgnoreEnv: true, CheckRedirect: sameOrigin, Timeout: requestTimeout, SkipDefaultHeaders: true,
		Headers: map[string]string{"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "cb/" + build.Version},
	})
	if err != nil {
		return nil, err
	}
	h.session = &session{client, token.Scrubber(secret), source, time.Now().Add(tokenLife)}
	return h.session, nil
}

func (h *host) forgetToken() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.session = nil
}

var errRedirect = errors.New("it redirects elsewhere, where the token may not go")

func sameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0]; next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || len(via) > maxRedirects {
		return errRedirect
	}
	return nil
}

// verbatim hides a reply's type from go-gh, which would otherwise rewrite the control characters in it. They are made
// visible where they are shown.
type verbatim struct{}

func (verbatim) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		resp.Header.Del("Content-Type")
	}
	return resp, err
}

// pace waits until the next write is due. With the setting's default, that also keeps under 80 a minute.
func (h *host) pace(ctx context.Context) error {
	interval := time.Duration(h.settings().WriteInterval) * time.Millisecond
	if interval == 0 {
		return nil
	}
	h.pacing.Lock()
	defer h.pacing.Unlock()
	h.writes = slices.DeleteFunc(h.writes, func(t time.Time) bool { return time.Since(t) > time.Hour })
	if n := len(h.writes); n >= writesPerHour {
		return remote.Paused(h.name, h.writes[0].Add(time.Hour))
	} else if n > 0 {
		select {
		case <-time.After(time.Until(h.writes[n-1].Add(interval))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	h.writes = append(h.writes, time.Now())
	return nil
}
