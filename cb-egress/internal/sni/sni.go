// Package sni reads the server name from the start of a TLS connection, without taking part in it.
package sni

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
)

// Starts reports whether a server could take a connection's first byte for TLS. Some skip alerts before the handshake.
func Starts(first byte) bool {
	const alert, handshake = 0x15, 0x16
	return first == alert || first == handshake
}

// maxHello bounds a ClientHello with its framing, in bytes.
const maxHello = 64 << 10

// Read reads a ClientHello, however it is fragmented. It returns the name in it, and every byte that it took from r.
func Read(r io.Reader) (name string, taken []byte, err error) {
	var seen bytes.Buffer
	found := false
	config := &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name, found = hello.ServerName, true
		return nil, errors.ErrUnsupported
	}}
	if err := tls.Server(eavesdropper{r: io.TeeReader(io.LimitReader(r, maxHello), &seen)}, config).Handshake(); !found {
		return "", nil, err
	}
	return name, seen.Bytes(), nil
}

// An eavesdropper is a connection that sends nothing. A handshake that stops at the hello only reads and writes.
type eavesdropper struct {
	net.Conn
	r io.Reader
}

func (e eavesdropper) Read(p []byte) (int, error) { return e.r.Read(p) }
func (eavesdropper) Write([]byte) (int, error)    { return 0, io.ErrClosedPipe }
