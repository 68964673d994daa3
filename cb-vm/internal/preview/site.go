package preview

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"

	"code-browser/lib/api"
)

// maxConnections is how many one preview has open to its port. More requests wait.
const maxConnections = 256

// A site is the preview of one port.
type site struct {
	ctx       context.Context
	sandbox   Sandbox
	port      uint16
	transport *http.Transport
}

func newSite(ctx context.Context, sandbox Sandbox, port uint16) *site {
	return &site{ctx, sandbox, port, &http.Transport{
		// A connection outlives the request that it was made for, but not the sandbox.
		DialContext:     func(context.Context, string, string) (net.Conn, error) { return dial(ctx, sandbox, port), nil },
		MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: 16, IdleConnTimeout: idleTime,
		MaxResponseHeaderBytes: maxHead, DisableCompression: true,
	}}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	names := translation{outer: r.Host, port: s.port}
	proxy := httputil.ReverseProxy{
		Transport: s.transport, FlushInterval: -1, ErrorLog: quiet,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.RawQuery = p.In.URL.RawQuery // even what Go would not parse
			names.inward(p.Out)
		},
		ModifyResponse: func(reply *http.Response) error {
			// Only an answer counts as use, so a forgotten tab that waits for its server keeps no sandbox alive.
			s.sandbox.Use(ctx)
			names.outward(reply.Header)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { s.explain(ctx, err).write(w, r) },
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
}

// explain says why a request got no answer.
func (s *site) explain(ctx context.Context, cause error) page {
	list, err := s.sandbox.Ports(ctx)
	switch {
	case s.ctx.Err() != nil:
		return ended
	case err != nil:
		return page{Status: http.StatusBadGateway, Title: "The sandbox does not answer", Detail: err.Error(), Retry: true}
	case slices.ContainsFunc(list.Ports, func(p api.SandboxPort) bool { return p.Port == s.port }):
		return page{
			Status: http.StatusBadGateway, Title: fmt.Sprintf("Port %d gave no answer in HTTP", s.port), Detail: fmt.Sprintf("%.500s", cause),
			Advice: "Look at the server's output. A preview speaks plain HTTP/1.1 to it; cb shell --forward carries anything else, TLS too.",
		}
	}
	return page{
		Status: http.StatusBadGateway, Title: fmt.Sprintf("Nothing listens on port %d", s.port), Ports: list.Ports, Retry: true,
		Advice: "Start the server in this sandbox, on localhost or 0.0.0.0, and leave its command running: no process outlives its command.",
	}
}
