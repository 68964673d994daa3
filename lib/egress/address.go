package egress

import (
	"net/netip"
	"sync"
)

// A reach says what it takes to dial an address.
type reach int

const (
	public  reach = iota
	private       // an exception
	never
)

type block struct {
	netip.Prefix
	reach reach
	kind  string
}

// blocks holds what is not public. The first match counts.
var blocks = sync.OnceValue(func() (all []block) {
	add := func(reach reach, kind string, prefixes ...string) {
		for _, prefix := range prefixes {
			all = append(all, block{netip.MustParsePrefix(prefix), reach, kind})
		}
	}
	add(never, "a cloud's metadata address", "168.63.129.16/32", "100.100.100.200/32", "192.0.0.192/32", "fd00:ec2::/32", "fd20:ce::254/128")
	add(never, "a link-local address", "169.254.0.0/16", "fe80::/10")
	add(never, "an unspecified address", "0.0.0.0/8", "::/128")
	add(never, "a multicast address", "224.0.0.0/4", "ff00::/8")
	add(private, "a loopback address", "127.0.0.0/8", "::1/128")
	add(never, "an IPv4 address inside an IPv6 one", "::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96", "64:ff9b:1::/48", "2002::/16", "2001::/32")
	add(private, "a private address", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7", "fec0::/10")
	add(private, "a carrier-grade NAT address", "100.64.0.0/10")
	add(private, "a reserved address", "192.0.2.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20")
	add(never, "a reserved address", "192.0.0.0/24", "192.88.99.0/24", "240.0.0.0/4", "2001::/23")
	add(public, "", "0.0.0.0/0", "2000::/3")
	return all
})

// classify leaves an address with a zone to the last line, since no prefix contains one.
func classify(addr netip.Addr) (reach, string) {
	for _, b := range blocks() {
		if b.Contains(addr) {
			return b.reach, b.kind
		}
	}
	return never, "a reserved address"
}
