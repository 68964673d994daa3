package cleartext

import (
	"cmp"
	"errors"
	"strings"

	"golang.org/x/net/http2/hpack"
)

// The parts of HTTP/2 that carry headers, from RFC 9113.
const (
	frameHeader                        = 9 // bytes
	typeHeaders, typeContinuation      = 0x1, 0x9
	flagEnd, flagPadded, flagPriority  = 0x4, 0x8, 0x20
	priorityFields                     = 5 // bytes
	initialTableSize, largestTableSize = 4 << 10, 64 << 10
)

// frames follows HTTP/2 without TLS, as gRPC speaks it.
type frames struct {
	decoder *hpack.Decoder
	refused error
	held    []byte // a frame's header so far, and its payload if that holds headers
	skip    int
}

func newFrames(check func(host string) error) *frames {
	f := new(frames)
	f.decoder = hpack.NewDecoder(initialTableSize, func(field hpack.HeaderField) {
		if field.Name == ":authority" || strings.EqualFold(field.Name, "host") {
			f.refused = cmp.Or(f.refused, check(field.Value))
		}
	})
	f.decoder.SetAllowedMaxDynamicTableSize(largestTableSize)
	f.decoder.SetMaxStringLength(MaxHead)
	return f
}

func (f *frames) scan(data []byte) error {
	for len(data) > 0 {
		if n := min(f.skip, len(data)); n > 0 {
			f.skip, data = f.skip-n, data[n:]
			continue
		}
		n := min(f.size()-len(f.held), len(data))
		if f.held, data = append(f.held, data[:n]...), data[n:]; len(f.held) < frameHeader {
			break
		}
		switch kind := f.held[3]; {
		case kind != typeHeaders && kind != typeContinuation:
			f.skip, f.held = f.size()-frameHeader, f.held[:0]
		case f.size() > frameHeader+MaxHead:
			return unclear(errors.New("a frame of its headers is too long"))
		case len(f.held) == f.size():
			if err := f.decode(kind, f.held[4], f.held[frameHeader:]); err != nil {
				return cmp.Or(f.refused, unclear(err))
			}
			f.held = nil
		}
	}
	return f.refused
}

// size returns the length of the frame, or of its header until that has come.
func (f *frames) size() int {
	if len(f.held) < frameHeader {
		return frameHeader
	}
	return frameHeader + int(f.held[0])<<16 + int(f.held[1])<<8 + int(f.held[2])
}

func (f *frames) decode(kind, flags byte, payload []byte) error {
	start, end := 0, len(payload)
	if kind == typeHeaders && flags&flagPadded != 0 && end > 0 {
		start, end = 1, end-int(payload[0])
	}
	if kind == typeHeaders && flags&flagPriority != 0 {
		start += priorityFields
	}
	if start > end {
		return errors.New("a frame is shorter than its padding")
	}
	if _, err := f.decoder.Write(payload[start:end]); err != nil || flags&flagEnd == 0 {
		return err
	}
	return f.decoder.Close()
}
