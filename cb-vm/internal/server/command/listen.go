package command

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"code-browser/lib/cli"
)

// certificateLife is how long the files are taken to be unchanged.
const certificateLife = time.Second

// listen returns the listener and its URL. It binds nothing but loopback without a certificate.
func listen(address, certFile, keyFile string) (net.Listener, string, error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, "", cli.Usagef("--listen takes HOST:PORT: %w", err)
	}
	if certFile == "" && !resolved.IP.IsLoopback() {
		return nil, "", cli.Usagef("tokens would cross the network in the clear on %s; give --tls-cert and --tls-key, or listen on 127.0.0.1", address)
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	if certFile != "" {
		if _, err := c.get(nil); err != nil {
			return nil, "", fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
	}
	l, err := net.ListenTCP("tcp", resolved)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w; give --listen a free HOST:PORT", err)
	case certFile == "":
		return l, "http://" + l.Addr().String(), nil
	}
	// A WebSocket needs HTTP/1.1.
	config := &tls.Config{GetCertificate: c.get, MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"}}
	return tls.NewListener(l, config), "https://" + l.Addr().String(), nil
}

// A certificate follows its files, since a restart to renew it would end every sandbox.
type certificate struct {
	certFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	read    time.Time
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) < certificateLife {
		return c.current, nil
	}
	c.read = time.Now()
	switch pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile); {
	case err == nil:
		c.current = &pair
	case c.current == nil:
		return nil, err
	default:
		slog.Warn("keeping the last good certificate", "error", err)
	}
	return c.current, nil
}
