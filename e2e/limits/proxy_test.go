//go:build linux && limits

package limits

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"syscall"
	"testing"
)

var listening = regexp.MustCompile(`listening on (\S+);`)

// listen starts a program that serves on loopback, and returns its address.
func (w *world) listen(program string, flags ...string) string {
	cmd := w.home.Command(program, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	notes, err := cmd.StderrPipe()
	w.must(err)
	w.must(cmd.Start())
	w.Cleanup(func() {
		w.must(cmd.Process.Signal(syscall.SIGTERM))
		w.must(cmd.Wait())
	})
	for lines := bufio.NewScanner(notes); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			return found[1]
		}
	}
	w.Fatalf("%s did not listen", program)
	return ""
}

// head returns a first line and headers that are n bytes long with the blank line after them.
func head(start string, n int) string {
	return start + "X: " + fill("x", n-len(start+"X: \r\n\r\n")) + "\r\n\r\n"
}

// origin answers with a head of n bytes.
func (w *world) origin(n int) string {
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(reply).Hijack(); err == nil {
			_, _ = io.WriteString(conn, head("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n", n)) // the client may hang up first
			conn.Close()
		}
	}))
	w.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// ask sends a request on a connection that stays open until the test ends.
func (w *world) ask(address, request string) error {
	conn, err := net.Dial("tcp", address)
	w.must(err)
	w.Cleanup(func() { conn.Close() })
	_, _ = io.WriteString(conn, request) // a refusal may come first
	status, err := bufio.NewReader(conn).ReadString('\n')
	w.must(err)
	if code, _ := strconv.Atoi(status[9:12]); code != http.StatusOK {
		return fmt.Errorf("refused with %s", status)
	}
	return nil
}

func TestProxies(t *testing.T) {
	proxied := func(w *world, request, reply int) error {
		origin := w.origin(reply)
		return w.ask(w.listen("cb-egress", "--allow-private", origin), head("GET http://"+origin+"/ HTTP/1.1\r\nHost: "+origin+"\r\n", request))
	}
	mirrored := func(w *world, request, reply int) error {
		mirror := w.listen("cb-regcache", "--upstream", "http://"+w.origin(reply))
		return w.ask(mirror, head("GET /v2/ HTTP/1.1\r\nHost: "+mirror+"\r\n", request))
	}
	// Go's server reads up to one buffer more of a head than it is told to.
	const slack = 4 * kib
	tryAll(t, []trial{
		{"the proxy's request", 32*kib + slack, "431", func(w *world, n int) error { return proxied(w, n, 100) }},
		{"the proxy's reply", 256 * kib, "502", func(w *world, n int) error { return proxied(w, 100, n) }},
		{"the mirror's request", 64*kib + slack, "431", func(w *world, n int) error { return mirrored(w, n, 100) }},
		{"the mirror's reply", 256 * kib, "502", func(w *world, n int) error { return mirrored(w, 100, n) }},
		{"tunnels", 4096, "503", func(w *world, n int) (err error) {
			origin := w.origin(100)
			proxy := w.listen("cb-egress", "--allow-private", origin, "--max-client-tunnels", "5000")
			for i := 0; i < n && err == nil; i++ {
				err = w.ask(proxy, "CONNECT "+origin+" HTTP/1.1\r\nHost: "+origin+"\r\n\r\n")
			}
			return err
		}},
	})
}
