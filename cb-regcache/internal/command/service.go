package command

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"os"

	"code-browser/cb-regcache/internal/upstream"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// serveForCB serves cb-egress. The cache then has no policy and no network of its own: it asks through the proxy, as the
// sandbox that it is asking for.
func serveForCB(home profile.Profile, server *wire.Server) (shutdown func(), err error) {
	c, err := openCache(defaultDir(home), defaultLimit, os.Stderr)
	if err != nil {
		return nil, err
	}
	socket := home.Socket(api.ServiceRegcache + "-http")
	os.Remove(socket) // the supervisor runs one of us at a time
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		err := serveHTTP(ctx, listener, func(w http.ResponseWriter, r *http.Request) {
			via, err := url.PathUnescape(r.Header.Get(api.RegcacheVia))
			if err != nil || via == "" {
				http.Error(w, "cb-regcache: the request names no proxy in "+api.RegcacheVia, http.StatusBadRequest)
				return
			}
			// No tunnel outlives its request, so the hosts that a run lists are those that it caused to be reached.
			transport := upstream.Through(via)
			defer transport.CloseIdleConnections()
			c.Serve(w, r, upstream.Registry{Scheme: "https", Host: r.Host, Transport: transport})
		})
		if err != nil {
			note("%v", err)
		}
	}()
	api.RegcacheSocket.Handle(server, func(context.Context, wire.None) (api.RegcacheAddress, error) {
		return api.RegcacheAddress{Socket: api.Path(socket)}, nil
	})
	return func() { stop(); listener.Close() }, nil
}
