package head

import (
	"bufio"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const post = "POST /a HTTP/1.1\r\n"

var plain = map[string]Head{
	"CONNECT a.test:443 HTTP/1.0":                     {Method: "CONNECT", Target: "a.test:443"},
	post + "hOST:\ta.test \r\nContent-Length: 12":     {Method: "POST", Target: "/a", Host: "a.test", Length: 12},
	post + "Transfer-Encoding: Chunked\r\nUpgrade: x": {Method: "POST", Target: "/a", Length: Chunked, Upgrade: true},
	post + "Proxy-Authorization: Bearer t":            {Method: "POST", Target: "/a", ProxyAuthorization: "Bearer t"},
}

var doubtful = []string{
	"", "GET /", "GET  / HTTP/1.1", "GET /\t HTTP/1.1", "GET / http/1.1", "GET / HTTP/1.1\nHost: a.test",
	post + "Host : a.test", post + "X: 1\r\n Host: a.test", post + "X: 1\nHost: a.test", post + "X: 1\rHost: a.test",
	post + "Host: a.test\r\nHost: b.test", post + "Content-Length: +1", post + "Content-Length: 1, 1",
	post + "Content-Length: 1\r\nContent-Length: 1", post + "Content-Length: 1\r\nTransfer-Encoding: chunked",
	post + "Transfer-Encoding: gzip, chunked", post + "Transfer-Encoding: chun\u212aed", "POST / HTTP/1.0\r\nTransfer-Encoding: chunked",
}

func TestParse(t *testing.T) {
	for text, want := range plain {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range doubtful {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func FuzzParseAgreesWithNetHTTP(f *testing.F) {
	for text := range plain {
		f.Add(text)
	}
	for _, text := range doubtful {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text)
		if err != nil {
			return
		}
		want, err := http.ReadRequest(bufio.NewReader(strings.NewReader(text + End)))
		if _, ok := errors.AsType[*url.Error](err); ok || err != nil && got.Length == Chunked {
			return // the target and the list of trailers are not Parse's to judge
		}
		if err != nil || got.Method != want.Method || got.Target != want.RequestURI || got.Length != want.ContentLength ||
			want.URL.Host == "" && got.Host != want.Host {
			t.Errorf("got %+v, but net/http got %+v, %v", got, want, err)
		}
	})
}
