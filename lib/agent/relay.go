package agent

import (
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
	mux, err := end(&pingless{ReadWriteCloser: link}, config())
	return &Session{mux}, err
}
