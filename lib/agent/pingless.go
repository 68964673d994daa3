package agent

import (
	"encoding/binary"
	"errors"
	"io"
)

// A yamux frame's header is a version, a type, flags, a stream and a length. Only data has a body.
const (
	headerSize, typeAt, lengthAt = 12, 1, 8
	typeData, typePing           = 0, 2
)

var errPing = errors.New("the agent sent a ping")

// A pingless link fails at a ping, which no honest agent sends. yamux answers each from a new goroutine, so an agent
// that never read the answers could fill the host's memory with them.
type pingless struct {
	io.ReadWriteCloser
	header []byte // as much of the next as has come
	body   uint32 // what is left of the latest
}

func (l *pingless) Read(p []byte) (int, error) {
	n, err := l.ReadWriteCloser.Read(p)
	for rest := p[:n]; len(rest) > 0; {
		skipped := min(int64(l.body), int64(len(rest)))
		l.body, rest = l.body-uint32(skipped), rest[skipped:]
		taken := min(headerSize-len(l.header), len(rest))
		if l.header, rest = append(l.header, rest[:taken]...), rest[taken:]; len(l.header) < headerSize {
			break
		}
		switch l.header[typeAt] {
		case typePing:
			return 0, errPing
		case typeData:
			l.body = binary.BigEndian.Uint32(l.header[lengthAt:])
		}
		l.header = l.header[:0]
	}
	return n, err
}
