package agent

import (
	"encoding/binary"
	"io"

	"github.com/hashicorp/yamux"
)

// Relay is either end of a link on which a server stands in for an agent. There is no greeting, and neither end trusts
// the other.
func Relay(link io.ReadWriteCloser, host bool) (*Session, error) {
	end := yamux.Server
	if host {
		end = yamux.Client
	}
	mux, err := end(&pingless{ReadWriteCloser: &whole{ReadWriteCloser: link}}, config())
	return &Session{mux}, err
}

// A whole link sends each frame with one write. yamux takes two, which would be two packets.
type whole struct {
	io.ReadWriteCloser
	frame []byte // a header whose body is yet to come
}

func (w *whole) Write(p []byte) (int, error) {
	first := len(w.frame) == 0
	if w.frame = append(w.frame, p...); first && len(p) == headerSize && p[typeAt] == typeData && binary.BigEndian.Uint32(p[lengthAt:]) > 0 {
		return len(p), nil
	}
	_, err := w.ReadWriteCloser.Write(w.frame)
	if w.frame = w.frame[:0]; err != nil {
		return 0, err
	}
	return len(p), nil
}
