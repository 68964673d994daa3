// Package cleartext finds the hosts that HTTP requests name, in what a client sends through a tunnel without TLS.
//
// It holds nothing back, so other protocols never wait for it. A server acts on a request only once it has the end of
// the head or of the stream, and that end is what is refused.
package cleartext

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"code-browser/cb-egress/internal/head"
)

// MaxHead bounds a request's head, and each line of its framing, in bytes.
const MaxHead = 32 << 10

var errLong = fmt.Errorf("a request in the tunnel has a head of over %d KiB, which is the limit", MaxHead>>10)

// A Scanner follows one stream from its start.
type Scanner struct {
	// Check judges the HOST or HOST:PORT that a request names.
	Check func(host string) error

	state state
	held  []byte // the line or the head so far
	skip  int64  // bytes of a body that are yet to come
	// strict is set while only another request may follow: after any that did not ask to change the protocol.
	strict bool
	frames *frames
}

type state uint8

const (
	firstLine state = iota
	longLine
	fields
	chunkSize
	chunkEnd
	trailers
	preface // the rest of HTTP/2's
	framed
	foreign // not HTTP
)

// Scan takes the next bytes, which must not be passed on if it fails. It reports false once the stream has turned out
// to be another protocol, and need not be called again.
func (s *Scanner) Scan(data []byte) (more bool, err error) {
	for len(data) > 0 && err == nil {
		switch {
		case s.state == foreign:
			return false, nil
		case s.state == framed:
			return true, s.frames.scan(data)
		case s.skip > 0:
			n := min(s.skip, int64(len(data)))
			s.skip, data = s.skip-n, data[n:]
		case s.state == firstLine && len(s.held) == 0 && isSpace(data[0]):
			data = data[1:] // as servers do
		case s.state == firstLine && len(s.held) == 0 && !head.IsToken(string(data[:1])):
			err = s.leave()
		default:
			data, err = s.takeLine(data)
		}
	}
	return s.state != foreign, err
}

// End takes the end of the stream, which must not be passed on if it fails: some servers take it for the end of a head.
func (s *Scanner) End() error {
	if s.state == fields || s.state == firstLine && isRequestLine(string(s.held)) || s.state == longLine && hasVersion(s.held) {
		return unclear(errors.New("it stops before the end of its head"))
	}
	return nil
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func (s *Scanner) takeLine(data []byte) (rest []byte, err error) {
	end := bytes.IndexByte(data, '\n') + 1
	if end == 0 {
		end = len(data)
	}
	s.held, rest = append(s.held, data[:end]...), data[end:]
	switch {
	case s.state == firstLine && bytes.IndexByte(data[:end], 0) >= 0:
		return nil, s.leave()
	case s.state == longLine || s.state == firstLine && len(s.held) > MaxHead && !s.strict:
		return nil, s.followLongLine()
	case len(s.held) > MaxHead:
		return nil, errLong
	case data[end-1] != '\n':
		return nil, nil
	case s.state == firstLine && !isRequestLine(string(s.held)):
		return nil, s.leave()
	case !bytes.HasSuffix(s.held, []byte("\r\n")):
		return nil, unclear(errors.New("a line does not end with CRLF"))
	}
	return rest, s.endLine()
}

// followLongLine waits to see whether a first line that is too long for a request ends like one.
func (s *Scanner) followLongLine() error {
	const enough = 64
	ended, text := s.held[len(s.held)-1] == '\n', bytes.TrimSpace(s.held) // or blanks could push the version out of sight
	s.state, s.held = longLine, bytes.Clone(text[max(0, len(text)-enough):])
	switch {
	case !ended:
		return nil
	case hasVersion(s.held):
		return errLong
	}
	return s.leave()
}

func hasVersion(text []byte) bool { return bytes.Contains(bytes.ToUpper(text), []byte("HTTP/")) }

// isRequestLine is lenient, as servers are. HTTP/0.9 has no version, but can name a host in its target, and some
// servers read headers after it.
func isRequestLine(line string) bool {
	words := strings.Fields(line)
	return len(words) == 2 && (strings.Contains(words[1], "://") || words[0] == "GET" && words[1][0] == '/') ||
		len(words) > 2 && strings.HasPrefix(strings.ToUpper(words[len(words)-1]), "HTTP/")
}

func (s *Scanner) leave() error {
	if s.strict {
		return unclear(errors.New("what follows it is no request"))
	}
	s.state, s.held = foreign, nil
	return nil
}

func unclear(err error) error {
	return fmt.Errorf("servers could differ over a request in the tunnel: %w", err)
}

func (s *Scanner) endLine() (err error) {
	const http2 = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
	switch blank := len(s.held) == len("\r\n"); s.state {
	case firstLine:
		if s.state = fields; strings.HasPrefix(http2, string(s.held)) {
			s.state = preface
		} else if _, err := head.Parse(string(s.held[:len(s.held)-len("\r\n")])); err != nil {
			return unclear(err) // now, since HTTP/0.9 has no more lines
		}
		return nil
	case fields:
		text, whole := bytes.CutSuffix(s.held, []byte(head.End))
		if !whole {
			return nil
		}
		err = s.endHead(string(text))
	case chunkSize:
		err = s.startChunk(string(s.held[:len(s.held)-len("\r\n")]))
	case chunkEnd:
		if s.state = chunkSize; !blank {
			err = unclear(errors.New("a chunk is longer than it said"))
		}
	case trailers:
		if blank {
			s.state = firstLine
		} else if name, _, _ := strings.Cut(string(s.held), ":"); !head.IsToken(name) {
			err = unclear(errors.New("a trailer is malformed"))
		}
	case preface:
		if !strings.HasPrefix(http2, string(s.held)) {
			return unclear(errors.New("it starts like HTTP/2, and goes on otherwise"))
		}
		if len(s.held) < len(http2) {
			return nil
		}
		s.state, s.frames = framed, newFrames(s.Check)
	}
	s.held = nil
	return err
}

func (s *Scanner) endHead(text string) error {
	h, err := head.Parse(text)
	if err != nil {
		return unclear(err)
	}
	if s.state, s.skip, s.strict = firstLine, h.Length, !h.Upgrade; h.Length == head.Chunked {
		s.state, s.skip = chunkSize, 0
	}
	if h.Host != "" {
		if err := s.Check(h.Host); err != nil {
			return err
		}
	}
	if h.Target == "*" || h.Target[0] == '/' {
		return nil
	}
	if u, err := url.Parse(h.Target); err == nil && u.Host != "" && u.User == nil {
		return s.Check(u.Host)
	}
	return s.Check(h.Target)
}

func (s *Scanner) startChunk(line string) error {
	// An extension that holds a quote could, to some servers, run on past the end of its line.
	digits, extension, _ := strings.Cut(line, ";")
	size, err := strconv.ParseUint(digits, 16, 63)
	if err != nil || strings.ContainsAny(extension, "\"\r") {
		return unclear(errors.New("a chunk's size is malformed"))
	}
	if s.state, s.skip = chunkEnd, int64(size); size == 0 {
		s.state = trailers
	}
	return nil
}
