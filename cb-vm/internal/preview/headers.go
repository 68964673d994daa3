package preview

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// admits lets in the preview's own pages, the user, and a link that the user follows. Any other page is kept out even
// if it has learnt the name, whatever the server would allow: dev servers allow much, and WebSockets know no CORS.
func admits(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return true
	case "": // a WebSocket, an old browser, or no browser
		origin := r.Header.Get("Origin")
		return origin == "" || strings.EqualFold(origin, "http://"+r.Host)
	}
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
}

// A translation lets a server believe that the browser runs beside it, so that its checks of Host and Origin pass.
type translation struct {
	outer string // the browser's Host
	port  uint16
}

// loopback is what servers call themselves.
var loopback = []string{"localhost", "127.0.0.1", "::1", "0.0.0.0", "::"}

func (t translation) inward(r *http.Request) {
	inner := "localhost"
	if t.port != 80 {
		inner += ":" + strconv.Itoa(int(t.port))
	}
	r.URL.Scheme, r.URL.Host, r.Host = "http", inner, inner
	for _, name := range []string{"Origin", "Referer"} {
		if rest, ours := strings.CutPrefix(r.Header.Get(name), "http://"+t.outer); ours && (rest == "" || rest[0] == '/') {
			r.Header.Set(name, "http://"+inner+rest)
		}
	}
}

func (t translation) outward(h http.Header) {
	for _, name := range []string{"Location", "Content-Location"} {
		if to := h.Get(name); to != "" {
			h.Set(name, t.outerAddress(to))
		}
	}
	for i, cookie := range h["Set-Cookie"] {
		h["Set-Cookie"][i] = hostOnly(cookie)
	}
	// The name is a secret, which a browser would otherwise tell every site that the page loads something from.
	if h.Get("Referrer-Policy") == "" {
		h.Set("Referrer-Policy", "same-origin")
	}
}

// outerAddress changes nothing but the host. A browser takes paths that url.Parse would refuse, or spell differently.
func (t translation) outerAddress(address string) string {
	scheme, rest, _ := strings.Cut(address, "//")
	end := strings.IndexAny(rest+"/", "/?#")
	if origin, err := url.Parse(scheme + "//" + rest[:end]); err != nil || !t.isInner(origin) {
		return address
	}
	return scheme + "//" + t.outer + rest[end:]
}

func (t translation) isInner(u *url.URL) bool {
	port := u.Port()
	if port == "" {
		port = "80"
	}
	return (u.Scheme == "http" || u.Scheme == "") && slices.Contains(loopback, strings.ToLower(u.Hostname())) && port == strconv.Itoa(int(t.port))
}

// hostOnly takes the Domain from a cookie, which then belongs to this preview alone.
func hostOnly(cookie string) string {
	parts := strings.Split(cookie, ";")
	attributes := slices.DeleteFunc(parts[1:], func(attribute string) bool {
		name, _, _ := strings.Cut(attribute, "=")
		return strings.EqualFold(strings.TrimSpace(name), "domain")
	})
	return strings.Join(parts[:1+len(attributes)], ";")
}
