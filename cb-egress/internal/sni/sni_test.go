package sni

import (
	"bytes"
	"crypto/tls"
	"net"
	"testing"
)

func TestAHelloInManyRecords(t *testing.T) {
	near, far := net.Pipe()
	defer far.Close()
	go func() { _ = tls.Client(near, &tls.Config{ServerName: "app.test"}).Handshake() }()
	_, whole, err := Read(far)
	if err != nil {
		t.Fatal(err)
	}
	var split []byte
	for _, b := range whole[5:] {
		split = append(split, 0x16, 3, 1, 0, 1, b)
	}
	if name, taken, err := Read(bytes.NewReader(split)); name != "app.test" || !bytes.Equal(taken, split) {
		t.Errorf("got %q and %d of %d bytes, %v", name, len(taken), len(split), err)
	}
	if name, _, err := Read(bytes.NewReader(whole[:len(whole)-1])); err == nil {
		t.Errorf("part of a hello gave %q", name)
	}
}
