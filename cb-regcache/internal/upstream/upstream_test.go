package upstream

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"code-browser/lib/egress"
)

// A fake is a network of no sockets.
type fake func(*http.Request) (*http.Response, error)

func (f fake) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func ask(t *testing.T, transport http.RoundTripper) (Reply, error) {
	return Registry{Scheme: "https", Host: "registry.test", Transport: transport}.
		Ask(t.Context(), Request{Method: http.MethodGet, Path: "/v2/", Header: http.Header{"Authorization": {"secret"}}})
}

func TestSilenceBeforeAnAnswerIsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := ask(t, fake(func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		}))
		if !errors.Is(err, ErrStalled) || time.Since(start) != 30*time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

// The time here is synctest's, and passes at once.
func TestOnlyTheRegistrysSilenceIsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reply, err := ask(t, fake(func(r *http.Request) (*http.Response, error) {
			body, sender := io.Pipe()
			go func() {
				for range 3 {
					time.Sleep(29 * time.Second)
					_, _ = sender.Write([]byte("x"))
				}
				<-r.Context().Done()
				sender.CloseWithError(r.Context().Err())
			}()
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		for _, dawdle := range []time.Duration{time.Hour, 0, time.Hour} {
			time.Sleep(dawdle)
			if _, err := reply.Body.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
		}
		start := time.Now()
		if _, err := reply.Body.Read(make([]byte, 1)); !errors.Is(err, ErrStalled) || time.Since(start) != 30*time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestCredentialsStayWithTheRegistry(t *testing.T) {
	for redirects, want := range map[string]string{
		"/moved":                                           "secret,secret",
		"https://cdn.registry.test/":                       "secret,",
		"https://Registry.test:443/v2/moved":               "secret,secret",
		"https://registry.test:444/":                       "secret,",
		"https://cdn.test/ https://registry.test/v2/other": "secret,,",
		"http://registry.test/":                            "secret",
	} {
		var got []string
		next := strings.Fields(redirects)
		_, err := ask(t, fake(func(r *http.Request) (*http.Response, error) {
			if got = append(got, r.Header.Get("Authorization")); len(got) > len(next) {
				return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
			}
			return &http.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {next[len(got)-1]}}, Body: http.NoBody}, nil
		}))
		if strings.Join(got, ",") != want || (err != nil) != strings.HasPrefix(redirects, "http:") {
			t.Errorf("through %s, the servers got %q, %v; want %q", redirects, got, err, want)
		}
	}
}

func TestAnAllowedNameMustLeadToAPublicAddress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	defer server.Close()
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	registry := Registry{Scheme: "http", Host: "localhost:" + port, Transport: Guarded(egress.Policy{Mode: egress.AllowAll}, egress.Parent{})}
	if _, err := registry.Ask(t.Context(), Request{Method: http.MethodGet}); err == nil || !strings.Contains(err.Error(), "--allow-private localhost:"+port) {
		t.Errorf("got %v", err)
	}
}

func TestAParentGetsOnlyAllowedNames(t *testing.T) {
	parent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+" "+r.Header.Get("Proxy-Authorization"))
	}))
	defer parent.Close()
	through, err := egress.ParseParent("ada:secret@" + parent.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	registry := Registry{Scheme: "http", Host: "registry.test", Transport: Guarded(egress.Policy{Allow: []egress.Rule{{Host: "registry.test"}}}, through)}
	reply, err := registry.Ask(t.Context(), Request{Method: http.MethodGet})
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if got, _ := io.ReadAll(reply.Body); string(got) != "registry.test Basic YWRhOnNlY3JldA==" {
		t.Errorf("the parent saw %q", got)
	}
	registry.Host = "other.test"
	if _, err := registry.Ask(t.Context(), Request{Method: http.MethodGet}); err == nil || !strings.Contains(err.Error(), "--allow other.test") {
		t.Errorf("got %v", err)
	}
}
