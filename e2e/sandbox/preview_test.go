//go:build linux

package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// browse returns the whole reply to a request for a preview's first page.
func (w *world) browse(address string) string {
	w.Helper()
	u, err := url.Parse(address)
	w.must(err)
	conn, err := net.Dial("tcp", "127.0.0.1:"+u.Port())
	w.must(err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET / HTTP/1.0\r\nHost: %s\r\n\r\n", u.Host)
	reply, err := io.ReadAll(conn)
	w.must(err)
	return string(reply)
}

func TestPortsAreListedAndPreviewed(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	lists, ended := make(chan []api.SandboxPort, 100), make(chan error, 1)
	go func() {
		_, err := api.VMPorts.Call(w.Context(), w.client, b.SandboxParams, func(list api.SandboxPorts) error { lists <- list.Ports; return nil })
		ended <- err
	}()
	listed := func(want ...api.SandboxPort) {
		w.Helper()
		harness.Eventually(t, fmt.Sprint("the ports to be ", want), func() bool { return len(lists) > 0 && fmt.Sprint(<-lists) == fmt.Sprint(want) })
	}
	listed()
	// A kernel with no IPv6 has no ::1 to listen on.
	stop, _ := b.background(script("if test -e /proc/net/if_inet6; then exec ./probe mirror [::1]:7000; fi; exec ./probe mirror 127.0.0.1:7000"))
	listed(api.SandboxPort{Port: 7000, Listening: true, Process: "probe"})
	preview, err := api.VMPreview.Call(w.Context(), w.client, api.VMDialParams{SandboxParams: b.SandboxParams, Port: 7000})
	w.must(err)
	w.contains("the page", w.browse(preview.URL), "GET / HTTP/1.1\nHost: localhost:7000")
	stop()
	listed(api.SandboxPort{Port: 7000, URL: preview.URL})
	w.contains("the page", w.browse(preview.URL), "Nothing listens on port 7000")

	// Only its holder can let another program in.
	stranger := api.SandboxParams{Token: w.window().token, Sandbox: b.Sandbox}
	_, err = api.VMPreview.Call(w.Context(), w.client, api.VMDialParams{SandboxParams: stranger, Port: 7000})
	w.refused("another lease's preview", err, wire.NotFound, "no sandbox")
	_, _, err = api.VMPorts.Collect(w.Context(), w.client, stranger)
	w.refused("another lease's ports", err, wire.NotFound, "no sandbox")
	offered := api.VMPreviewOfferedParams{Sandbox: b.Sandbox, Port: 7000}
	for _, token := range []string{stranger.Token, b.Token} {
		_, err = api.VMPreviewOffered.Call(w.Context(), w.client, offered)
		w.refused("a preview that is not on offer", err, wire.NotFound, "no window")
		_, err = api.VMOfferPreviews.Call(w.Context(), w.client, api.VMOfferPreviewsParams{Token: token})
		w.must(err)
	}
	same, err := api.VMPreviewOffered.Call(w.Context(), w.client, offered)
	w.must(err)
	w.equal("the offered address", same.URL, preview.URL)

	for offered.Port = 1; err == nil; offered.Port++ {
		_, err = api.VMPreviewOffered.Call(w.Context(), w.client, offered)
	}
	w.refused("too many previews", err, wire.Limit, fmt.Sprint(api.MaxPorts))

	_, err = api.VMStop.Call(w.Context(), w.client, b.SandboxParams)
	w.must(err)
	w.must(<-ended)
	if page := w.browse(preview.URL); !strings.HasPrefix(page, "HTTP/1.0 404") {
		t.Errorf("after its sandbox, the preview gives %q", page)
	}
}
