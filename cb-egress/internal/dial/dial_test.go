package dial

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"syscall"
	"testing"

	"code-browser/cb-egress/internal/relay"
)

func TestDeadAddressesDoNotStopALiveOne(t *testing.T) {
	silent, refusing, live := netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
	want := new(net.TCPConn)
	dial := func(ctx context.Context, to netip.AddrPort) (relay.Conn, error) {
		switch to.Addr() {
		case live:
			return want, nil
		case silent:
			<-ctx.Done()
		}
		return nil, syscall.ECONNREFUSED
	}
	if got, err := race(t.Context(), []netip.Addr{silent, refusing, live}, 443, dial); got != want {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := race(t.Context(), []netip.Addr{refusing, refusing}, 443, dial); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("got %v", err)
	}
}
