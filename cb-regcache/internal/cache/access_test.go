package cache

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

const token = "Authorization: Bearer good"

// warm stores a private blob.
func (r *rig) warm() blob {
	b := newBlob(100_000)
	r.answer(private("Bearer good", b.serve))
	r.get(b.path(), token).want(200, b.content)
	r.wait(1, Stored)
	return b
}

func TestEveryHitIsCheckedWithTheClientsOwnCredentials(t *testing.T) {
	r := newRig(t)
	b := r.warm()
	r.get(b.path(), token).want(200, b.content)
	if refusal := r.get(b.path()).wantError(401, "who are you?"); refusal.Header.Get("WWW-Authenticate") == "" {
		t.Error("the registry's challenge is missing")
	}
	r.get(b.path(), "Range: bytes=5-9").wantError(401, "who are you?")
	r.get(b.path(), `If-None-Match: "`+b.digest+`"`).wantError(401, "who are you?")
	r.send(http.MethodHead, r.mirror.URL+b.path()).wantError(401, "")

	r.answer(private("Bearer newer", b.serve))
	r.get(b.path(), token).wantError(401, "who are you?")
	r.answer(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r.get(b.path(), token).wantError(502, "cannot reach")
	r.wait(5, Refused)
	r.wantFetches(1)
}

func TestAccessElsewhereIsNoAccess(t *testing.T) {
	r := newRig(t)
	b := r.warm()
	claim := blob{content: make([]byte, len(b.content))}
	other := r.registry
	other.Host = hostOf(r.cdn)
	r.answer(claim.serve)
	r.answerAtCDN(claim.serve)
	r.get(b.in("team/public")).wantBroken()
	r.send(http.MethodGet, r.mirrorOf(other).URL+b.path()).wantBroken()
}

func TestARegistryThatRefusesHEADStillGivesHits(t *testing.T) {
	r := newRig(t)
	b := r.warm()
	r.answer(private("Bearer good", func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodHead {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		b.serve(w, request)
	}))
	r.get(b.path(), token).want(200, b.content)
	r.get(b.path()).wantError(401, "who are you?")
	r.wantFetches(1)
}

func (r *rig) redirectTo(url string) {
	r.answer(func(w http.ResponseWriter, request *http.Request) {
		http.Redirect(w, request, url, http.StatusTemporaryRedirect)
	})
}

func TestRedirectsAreFollowedWithoutCredentials(t *testing.T) {
	r := newRig(t)
	b := newBlob(100_000)
	r.redirectTo(r.cdn.URL + "/signed?key=1")
	r.answerAtCDN(func(w http.ResponseWriter, request *http.Request) {
		if request.Header["Authorization"] != nil || request.Header["Cookie"] != nil {
			t.Errorf("the CDN got %v", request.Header)
		}
		if request.Method != http.MethodGet || request.URL.RawQuery != "key=1" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		b.serve(w, request)
	})
	r.get(b.path(), token, "Cookie: a=b").want(200, b.content)
	r.wait(1, Stored)
	r.get(b.path(), token).want(200, b.content)
	r.wantFetches(1)
}

func TestARedirectProvesNoAccess(t *testing.T) {
	r := newRig(t)
	b := r.warm()
	r.redirectTo(r.cdn.URL)
	r.answerAtCDN(private("nobody's", b.serve))
	if refusal := r.get(b.path()).wantError(403, "answered 401"); refusal.Header["Www-Authenticate"] != nil {
		t.Error("the CDN's challenge passes for the registry's")
	}
	r.answerAtCDN(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Please sign in.") })
	r.get(b.path()).wantBroken()
}

func TestRedirectsObeyThePolicy(t *testing.T) {
	r := newRig(t)
	b := newBlob(10)
	unlisted := server(t, func(http.ResponseWriter, *http.Request) { t.Error("a server that is not allowed was reached") })
	r.redirectTo(unlisted.URL + "/?signature=hush")
	r.get(b.path()).wantError(403, "--allow-private "+hostOf(unlisted))
	if event := r.wait(1, Miss); strings.Contains(event.Error, "hush") {
		t.Errorf("the log says %s", event.Error)
	}
	r.redirectTo("ftp://" + hostOf(r.cdn))
	r.get(b.path()).wantError(502, "no HTTPS address")
	r.redirectTo("/v2/again")
	r.get(b.path()).wantError(502, "more than 10 times")
}
