package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// onlyInternet returns the settings of a user whose whole internet is one handler: the parent proxy leads every tunnel there.
func onlyInternet(t *testing.T, handler http.Handler) string {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	parent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || !strings.HasSuffix(r.Host, ".example:80") {
			t.Errorf("something asked for %s", r.Host)
			http.Error(w, "no such host", http.StatusBadGateway)
			return
		}
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		server, err := net.Dial("tcp", site.Listener.Addr().String())
		if err != nil {
			return
		}
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}))
	t.Cleanup(parent.Close)
	return fmt.Sprintf("egress.parent = %q\negress.parent_resolves = true\n", parent.URL)
}
