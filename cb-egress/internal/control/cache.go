package control

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"

	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/api"
	"code-browser/lib/authority"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// openCache returns the registry cache of a door's client, and until ctx ends serves a second door for the cache's own
// connections. Those are thus under the client's rules, count against its limits and are logged under its name.
func (m methods) openCache(ctx context.Context, door proxy.Door, params api.EgressListenParams) (*proxy.Cache, error) {
	home, err := m.home()
	if err != nil {
		return nil, err
	}
	via := strings.TrimSuffix(string(params.Socket), ".sock") + ".via"
	cache := &proxy.Cache{Authority: authority.ForRegistries(home), Transport: newCacheTransport(&wire.Client{Dial: home.Dial}, via)}
	for _, text := range params.Registries {
		registry, err := egress.ParseRegistry(text)
		if err != nil {
			return nil, wire.Errorf(wire.Invalid, "%v", err)
		}
		cache.Registries = append(cache.Registries, registry)
	}
	if door.Listener, err = ListenUnix(via); err != nil {
		return nil, wire.Errorf(wire.Conflict, "%v", err)
	}
	door.Anonymous = true
	go func() { _ = m.proxy.Serve(ctx, door) }() // the cache tells the client if it finds this door shut
	return cache, nil
}

type cacheTransport struct {
	next *http.Transport
	via  string
}

// newCacheTransport asks for the socket before each request, which has the supervisor start the cache, or restart it.
func newCacheTransport(services *wire.Client, via string) cacheTransport {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		address, err := api.RegcacheSocket.Call(ctx, services, wire.None{})
		if err != nil {
			return nil, err
		}
		return new(net.Dialer).DialContext(ctx, "unix", string(address.Socket))
	}
	return cacheTransport{&http.Transport{DialContext: dial, DisableKeepAlives: true, DisableCompression: true}, via}
}

func (t cacheTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme = "http"
	r.Header.Set(api.RegcacheVia, url.PathEscape(t.via))
	return t.next.RoundTrip(r)
}
