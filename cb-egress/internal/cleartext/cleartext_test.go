package cleartext

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

const (
	ours, theirs = "GET / HTTP/1.1\r\nHost: a.test\r\n\r\n", "GET / HTTP/1.1\r\nHost: b.test\r\n\r\n"
	post         = "POST / HTTP/1.1\r\nHost: a.test\r\n"
	chunked      = post + "Transfer-Encoding: chunked\r\n\r\n"
	upgrade      = post + "Upgrade: websocket\r\n\r\n"
)

var errOther = errors.New("another host")

// scan feeds a stream in pieces, and returns what would have been passed on.
func scan(stream string, piece int) (passed []byte, verdict string) {
	s := Scanner{Check: func(host string) error {
		if host != "a.test" {
			return errOther
		}
		return nil
	}}
	for data := range slices.Chunk([]byte(stream), piece) {
		switch more, err := s.Scan(data); {
		case errors.Is(err, errOther):
			return passed, "other"
		case err != nil:
			return passed, "unclear"
		case !more:
			return append(passed, data...), "foreign"
		}
		passed = append(passed, data...)
	}
	if s.End() != nil {
		return passed, "unclear"
	}
	return passed, "fine"
}

// streams returns HTTP/2 with one request to each host. Each head is padded and continued, and has a body.
func streams(hosts ...string) string {
	out := bytes.NewBufferString(http2.ClientPreface)
	var block bytes.Buffer
	framer, encoder := http2.NewFramer(out, nil), hpack.NewEncoder(&block)
	_ = framer.WriteSettings()
	for i, host := range hosts {
		id := uint32(2*i + 1)
		_ = encoder.WriteField(hpack.HeaderField{Name: ":method", Value: "POST"})
		_ = encoder.WriteField(hpack.HeaderField{Name: ":authority", Value: host})
		_ = framer.WriteHeaders(http2.HeadersFrameParam{
			StreamID: id, BlockFragment: block.Next(2), PadLength: 3, Priority: http2.PriorityParam{Weight: 9},
		})
		_ = framer.WriteContinuation(id, true, block.Next(block.Len()))
		_ = framer.WriteData(id, true, []byte(theirs))
	}
	return out.String()
}

var cases = map[string][]string{
	"fine": {
		ours + "\r\n" + ours, "GET / HTTP/1.0\r\n\r\n", "OPTIONS * HTTP/1.1\r\n\r\n", "GET http://a.test/x HTTP/1.1\r\n\r\n",
		post + "Content-Length: 32\r\n\r\n" + theirs + ours, chunked + "20;x=y\r\n" + theirs + "\r\n0\r\nSum: 1\r\n\r\n" + ours,
		streams("a.test", "a.test"), "PING", post + "Content-Length: 9\r\n\r\nhalf",
	},
	"other": {
		theirs, "\r\n \t" + theirs, ours + theirs, upgrade + theirs, "GET http://b.test/ HTTP/1.1\r\nHost: a.test\r\n\r\n",
		"GET http://a.test/ HTTP/1.1\r\nHost: b.test\r\n\r\n", "GET http://b.test@a.test/ HTTP/1.1\r\n\r\n", "CONNECT b.test:443 HTTP/1.1\r\n\r\n",
		post + "Content-Length: 2\r\n\r\nhi" + theirs, chunked + "2\r\nhi\r\n0\r\n\r\n" + theirs,
		streams("a.test", "b.test"), upgrade + streams("b.test"),
	},
	"unclear": {
		"GET / HTTP/1.1\nHost: b.test\n\n", "get\t/\thttp/1.1\r\n", "GET http://b.test/\r\n", post + "X: 1\n\n", ours + "\x81" + theirs, ours + "hello\r\n",
		post + "Host: b.test\r\n\r\n", chunked + "1\r\nab\r\n", chunked + "0x1\r\n", chunked + "1;a=\"\r\n", chunked + "0\r\n" + theirs,
		strings.Repeat("x", MaxHead) + theirs, post + strings.Repeat("X: 1\r\n", MaxHead/6), "PRI * HTTP/2.0\r\nHost: b.test\r\n",
		http2.ClientPreface + "\xff\xff\xff\x01\x00\x00\x00\x00\x01", http2.ClientPreface + "\x00\x00\x01\x01\x0c\x00\x00\x00\x01\x09",
		"GET / HTTP/1.1\r\nHost: b.test\r\n", ours + "GET / HTTP/1.1\r\nHost: b.test", "GET http://b.test/ HTTP/1.1", "GET /\r\nHost: b.test\r\n\r\n",
		"GET http://b.test/" + strings.Repeat("x", MaxHead) + " HTTP/1.1", "GET / HTTP/1.1" + strings.Repeat(" ", 2*MaxHead) + "\r\nHost: b.test\r\n\r\n",
	},
	"foreign": {
		"SSH-2.0-test\r\n" + theirs, "EHLO b.test\r\n", "PLAY rtsp://a.test/ RTSP/1.0\r\n", "GET key\r\n", "\x00\x00\x00\x08", "{\"a\":1}", upgrade + "\x81\x85",
		"003egit-upload-pack /app.git\x00host=a.test\x00", strings.Repeat("x", 2*MaxHead) + "\n",
	},
}

func TestScanHoweverTheStreamIsCut(t *testing.T) {
	for want, all := range cases {
		for _, stream := range all {
			for _, piece := range []int{1, 7, len(stream)} {
				if _, got := scan(stream, piece); got != want {
					t.Errorf("%.90q in pieces of %d: got %s, want %s", stream, piece, got, want)
				}
			}
		}
	}
}

func FuzzAServerSeesNoOtherHost(f *testing.F) {
	for _, all := range cases {
		for _, stream := range all {
			f.Add(stream[:min(len(stream), 500)], uint8(3))
		}
	}
	f.Fuzz(func(t *testing.T, stream string, piece uint8) {
		passed, verdict := scan(stream, int(piece)+1)
		if verdict == "foreign" {
			passed = []byte(stream)
		}
		for r := bufio.NewReader(bytes.NewReader(passed)); ; {
			request, err := http.ReadRequest(r)
			if err != nil {
				return
			}
			if request.Host != "" && request.Host != "a.test" {
				t.Fatalf("a request for %q got through", request.Host)
			}
			if _, err := io.Copy(io.Discard, request.Body); err != nil {
				return
			}
		}
	})
}
