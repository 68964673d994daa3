// Package egress decides where a client may connect. It resolves and dials nothing, and costs nothing to import.
package egress

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// The limits of DNS, in bytes.
const (
	maxName  = 253
	maxLabel = 63
)

// The ports that a rule allows unless it names another.
const (
	HTTP  = 80
	HTTPS = 443
)

// A Target is a host and a port in their one spelling. It is what is matched, resolved and logged.
type Target struct {
	// Host is a name in lower case with no final dot, or an IP address as package netip writes it.
	Host string
	Port uint16
}

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(int(t.Port))) }

// Addr returns the host as an address, if it is one.
func (t Target) Addr() (netip.Addr, bool) {
	if !strings.Contains(t.Host, ":") && !endsInNumber(t.Host) {
		return netip.Addr{}, false
	}
	addr, err := netip.ParseAddr(t.Host)
	return addr, err == nil
}

// ParseTarget reads HOST or HOST:PORT. The result has the given port if the text has none.
func ParseTarget(text string, port uint16) (Target, error) {
	host := text
	if i := strings.LastIndexByte(text, ':'); i > strings.LastIndexByte(text, ']') {
		if host = text[:i]; strings.Contains(host, ":") && !strings.HasPrefix(host, "[") {
			return Target{}, fmt.Errorf("%.80q has too many colons; give HOST:PORT, with an IPv6 address in brackets", text)
		}
		n, err := strconv.ParseUint(text[i+1:], 10, 16)
		if err != nil || n == 0 {
			return Target{}, fmt.Errorf("%.80q has no valid port; give HOST or HOST:PORT, with a port from 1 to 65535", text)
		}
		port = uint16(n)
	}
	host, err := canonicalHost(host)
	if err != nil {
		return Target{}, fmt.Errorf("%.80q is no host: %w", text, err)
	}
	return Target{host, port}, nil
}

func canonicalHost(host string) (string, error) {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		if addr, err := netip.ParseAddr(inner); closed && err == nil && addr.Is6() && addr.Zone() == "" {
			return addr.String(), nil
		}
		return "", errors.New("put only an IPv6 address in brackets, without a zone")
	}
	name := strings.TrimSuffix(host, ".")
	if len(name) > maxName {
		return "", fmt.Errorf("a name has at most %d bytes", maxName)
	}
	for label := range strings.SplitSeq(name, ".") {
		if err := checkLabel(label); err != nil {
			return "", err
		}
	}
	if name = strings.ToLower(name); endsInNumber(name) {
		if _, err := netip.ParseAddr(host); err != nil {
			return "", errors.New("it is an IP address in disguise; use the host's name")
		}
	}
	return name, nil
}

// checkLabel refuses Unicode instead of mapping it. The versions of IDNA map some names differently, and clients send
// the xn-- form anyway.
func checkLabel(label string) error {
	for _, c := range []byte(label) {
		switch {
		case c >= 0x80:
			return errors.New("write an international name in its xn-- form")
		case !isAlphanumeric(c) && c != '-' && c != '_':
			return fmt.Errorf("a name cannot hold %q", c)
		}
	}
	if label == "" || len(label) > maxLabel || label[0] == '-' {
		return fmt.Errorf("each part of a name has 1 to %d bytes, and starts with no hyphen", maxLabel)
	}
	return nil
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// endsInNumber reports whether a C resolver or a browser would take a name for an IPv4 address, in any base or length.
func endsInNumber(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	if hex, ok := strings.CutPrefix(last, "0x"); ok {
		return strings.Trim(hex, "0123456789abcdef") == ""
	}
	return strings.Trim(last, "0123456789") == ""
}
