package cache

import (
	"io"
	"log"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func TestARealClientPullsFromARealRegistry(t *testing.T) {
	r := newRig(t)
	origin := registry.New(registry.Logger(log.New(io.Discard, "", 0))).ServeHTTP
	r.answer(private("Basic YWRhOnNlY3JldA==", origin))
	login := remote.WithAuth(&authn.Basic{Username: "ada", Password: "secret"})
	at := func(host, version string) name.Reference {
		return must(name.ParseReference(host+"/team/app"+version, name.Insecure))
	}
	pull := func(version string, options ...remote.Option) error {
		image, err := remote.Image(at(hostOf(r.mirror), version), options...)
		if err != nil {
			return err
		}
		return validate.Image(image)
	}
	image := must(random.Image(300_000, 3))
	if err := remote.Write(at(r.registry.Host, ":v1"), image, login); err != nil {
		t.Fatal(err)
	}
	pinned := "@" + must(image.Digest()).String()

	const objects = 5 // three layers, their configuration and the manifest
	for _, version := range []string{pinned, ":v1", pinned} {
		if err := pull(version, login); err != nil {
			t.Fatal(err)
		}
		r.wait(objects, Stored)
		r.wantFetches(objects)
	}
	kept := must(remote.Get(at(hostOf(r.mirror), pinned), login))
	if want := must(image.MediaType()); kept.MediaType != want {
		t.Errorf("a stored manifest is of type %s, want %s", kept.MediaType, want)
	}
	if err := pull(pinned); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with no login, a pull ends with %v", err)
	}

	moved := must(random.Image(100, 1))
	if err := remote.Write(at(r.registry.Host, ":v1"), moved, login); err != nil {
		t.Fatal(err)
	}
	if got := must(remote.Get(at(hostOf(r.mirror), ":v1"), login)).Digest; got != must(moved.Digest()) {
		t.Errorf("a tag that has moved leads to %s", got)
	}
	if tags, err := remote.List(at(hostOf(r.mirror), ":v1").Context(), login); len(tags) != 1 || err != nil {
		t.Errorf("the tags are %q, %v", tags, err)
	}
	if err := remote.Write(at(hostOf(r.mirror), ":v2"), image, login); err == nil || !strings.Contains(err.Error(), "only pulls") {
		t.Errorf("a push ends with %v", err)
	}
}

func TestOnlyTheRegistrysInterfaceIsPassedOn(t *testing.T) {
	r := newRig(t)
	r.answer(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.WriteString(w, request.URL.RequestURI()+" "+request.Header.Get("Accept-Encoding")+request.Header.Get("X-Original-Url"))
	})
	r.get("/v2/app/tags/list?n=2&ns=docker.io", "X-Original-Url: /other").want(200, []byte("/v2/app/tags/list?n=2 identity"))
	if got := r.wait(1, Pass).Request; got != "GET /v2/app/tags/list" {
		t.Errorf("the log has %q", got)
	}
	for _, path := range []string{"/v2", "/v2/", "/v2/_catalog", "/v2/a.b/c__d/manifests/V1.0-rc_1", "/v2/app/referrers/sha256:00"} {
		r.get(path).want(200, []byte(path+" identity"))
	}
	for _, path := range []string{
		"/", "/admin", "/v2x/", "/v2/../admin", "/admin/../v2/", "/v2/%2e%2e/admin", "/v2/..%2Fadmin", "/v2/..;/admin", "/v2/..%5Cadmin",
		"/v2/%252e%252e/admin", "/v2//admin", "//v2/", "/v2/a%00",
	} {
		r.get(path).wantError(404, "only /v2/")
	}
	r.wantEmpty()
}
