package upstream

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"code-browser/lib/egress"
)

// Refused is the error for a host that the policy does not allow.
type Refused struct{ egress.Decision }

func (r Refused) Error() string {
	switch {
	case r.Needs == "":
		return r.Reason
	case r.Private:
		return r.Reason + "; allow it with --allow-private " + r.Needs
	}
	return r.Reason + "; allow it with --allow " + r.Needs
}

func newTransport() *http.Transport {
	return &http.Transport{
		DisableCompression: true, TLSHandshakeTimeout: DefaultStall, OnProxyConnectResponse: refusedByProxy,
		MaxResponseHeaderBytes: 256 << 10, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second,
	}
}

// Guarded returns a transport that reaches only what a policy allows. If there is a proxy it is given the names that
// pass, and their addresses are for it to judge.
func Guarded(policy egress.Policy, proxy egress.Parent) http.RoundTripper {
	g := guard{policy, newTransport()}
	if proxy.Host == "" {
		g.next.DialContext = g.dial
	} else {
		g.next.Proxy = http.ProxyURL(proxyURL(proxy))
	}
	return g
}

// Through returns a transport that reaches nothing but the proxy on a Unix socket.
func Through(socket string) *http.Transport {
	t := newTransport()
	t.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.invalid"})
	t.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return t
}

// refusedByProxy tells a proxy's refusal, which trying again will not change, from a failure.
func refusedByProxy(_ context.Context, _ *url.URL, _ *http.Request, reply *http.Response) error {
	if reply.StatusCode == http.StatusForbidden {
		return Refused{egress.Refusal(fmt.Sprintf("the proxy answered %.400s", reply.Status))}
	}
	return nil
}

func proxyURL(proxy egress.Parent) *url.URL {
	address := &url.URL{Scheme: "http", Host: proxy.String()}
	if user, password, ok := strings.Cut(proxy.Login, ":"); ok {
		address.User = url.UserPassword(user, password)
	}
	return address
}

type guard struct {
	policy egress.Policy
	next   *http.Transport
}

// TargetOf returns the host and port that a URL leads to.
func TargetOf(address *url.URL) (egress.Target, error) {
	if address.Scheme == "http" {
		return egress.ParseTarget(address.Host, egress.HTTP)
	}
	return egress.ParseTarget(address.Host, egress.HTTPS)
}

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	target, err := TargetOf(r.URL)
	if err != nil {
		return nil, err
	}
	if decision := g.policy.Decide(target); !decision.Allowed {
		return nil, Refused{decision}
	}
	return g.next.RoundTrip(r)
}

// dial judges each address on the socket that is about to connect to it, so no second answer from DNS can differ.
func (g guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	target, err := egress.ParseTarget(address, 0)
	if err != nil {
		return nil, err
	}
	own, err := ownAddresses()
	if err != nil {
		return nil, fmt.Errorf("cannot list this machine's addresses, so nothing is dialled: %w", err)
	}
	dialer := net.Dialer{Timeout: DefaultStall, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		if decision := g.policy.DecideAddress(target, to.Addr(), own); !decision.Allowed {
			return Refused{decision}
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, target.String())
}

func ownAddresses() (own []netip.Addr, err error) {
	found, err := net.InterfaceAddrs()
	for _, one := range found {
		if prefix, err := netip.ParsePrefix(one.String()); err == nil {
			own = append(own, prefix.Addr())
		}
	}
	return own, err
}
