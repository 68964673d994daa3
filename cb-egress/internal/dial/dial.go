// Package dial makes every outgoing connection: it resolves a name once, checks each answer and dials what it checked.
package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"code-browser/cb-egress/internal/relay"
	"code-browser/lib/egress"
)

const (
	// timeout bounds resolving and connecting together.
	timeout = 30 * time.Second
	// stagger is the head start that each address of a host has on the next.
	stagger = 250 * time.Millisecond
	// maxAddresses bounds those of one host that are tried. All are checked.
	maxAddresses = 16
)

// Refused is the error for a target that the policy does not allow.
type Refused struct{ egress.Decision }

func (r Refused) Error() string { return r.Reason }

// A Dialer connects to what a policy allows.
type Dialer struct {
	Network Network
	Policy  egress.Policy
	// Parent carries everything but the policy's private exceptions, if it is set.
	Parent egress.Parent
	// ParentResolves gives the parent names instead of checked addresses, for networks that have no outside DNS.
	ParentResolves bool
}

// Dial connects to a target, or fails with Refused.
func (d Dialer) Dial(ctx context.Context, target egress.Target) (relay.Conn, error) {
	decision := d.Policy.Decide(target)
	if !decision.Allowed {
		return nil, Refused{decision}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	direct := d.Parent.Host == "" || decision.Private
	if !direct && d.ParentResolves {
		return d.throughParent(ctx, target.String())
	}
	addrs, err := d.resolve(ctx, target)
	if err != nil {
		return nil, err
	}
	own, err := d.Network.Own()
	if err != nil {
		return nil, fmt.Errorf("cannot list this machine's addresses, so nothing is dialled: %w", err)
	}
	for _, addr := range addrs {
		if decision := d.Policy.DecideAddress(target, addr, own); !decision.Allowed {
			return nil, Refused{decision}
		}
	}
	if direct {
		return race(ctx, addrs, target.Port, d.Network.Dial)
	}
	return race(ctx, addrs, target.Port, func(ctx context.Context, addr netip.AddrPort) (relay.Conn, error) {
		return d.throughParent(ctx, addr.String())
	})
}

func (d Dialer) resolve(ctx context.Context, target egress.Target) ([]netip.Addr, error) {
	if addr, ok := target.Addr(); ok {
		return []netip.Addr{addr}, nil
	}
	addrs, err := d.Network.Resolve(ctx, target.Host)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound || err == nil && len(addrs) == 0 {
		return nil, fmt.Errorf("%s has no address; check its spelling", target.Host)
	} else if err != nil {
		return nil, fmt.Errorf("%s could not be resolved; check the DNS of the proxy's machine", target.Host)
	}
	return addrs, nil
}

// race returns the first connection to be made. A dead address, often an IPv6 one, delays the next by stagger at most.
func race(ctx context.Context, addrs []netip.Addr, port uint16, dial func(context.Context, netip.AddrPort) (relay.Conn, error)) (relay.Conn, error) {
	if len(addrs) == 1 {
		return dial(ctx, netip.AddrPortFrom(addrs[0], port))
	}
	type attempt struct {
		conn relay.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	addrs = addrs[:min(len(addrs), maxAddresses)]
	results := make(chan attempt)
	var failure error
	for started, failed := 0, 0; failed < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go func(addr netip.Addr) {
				conn, err := dial(ctx, netip.AddrPortFrom(addr, port))
				select {
				case results <- attempt{conn, err}:
				case <-ctx.Done():
					if err == nil {
						conn.Close()
					}
				}
			}(addrs[started])
			started, next = started+1, time.After(stagger)
		}
		select {
		case result := <-results:
			if result.err == nil {
				return result.conn, nil
			}
			failed, failure = failed+1, cmp.Or(failure, result.err)
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, failure
}
