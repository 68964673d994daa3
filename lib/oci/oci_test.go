package oci

import (
	"strings"
	"testing"
)

func TestParseObject(t *testing.T) {
	short, long := "sha256:"+strings.Repeat("0f", 32), "sha512:"+strings.Repeat("0f", 64)
	for _, want := range []Object{
		{"app", "blobs", short},
		{"team/my_app.v2/a--b", "manifests", long},
		{"blobs/manifests", "blobs", short},
	} {
		if got, ok := ParseObject(want.Path()); !ok || got != want {
			t.Errorf("%s is %v, %v", want.Path(), got, ok)
		}
	}
	for _, path := range []string{
		"", "/v2/", "/v2/app/manifests/latest", "/v2/app/referrers/" + short, "/v2/app/blobs/uploads/" + short, "/v2/blobs/" + short,
		"app/blobs/" + short, "/v2/app/blobs/" + short + "/", "/v2/app/blobs/" + short + "0", "/v2/app/blobs/sha256:" + strings.Repeat("0F", 32),
		"/v2/app/blobs/sha512:" + strings.Repeat("0f", 32), "/v2/app/../other/blobs/" + short, "/v2/a//b/blobs/" + short,
		"/v2/App/blobs/" + short, "/v2/a%2fb/blobs/" + short, "/v2/a;b/blobs/" + short, "/v2/" + strings.Repeat("a", 256) + "/blobs/" + short,
	} {
		if got, ok := ParseObject(path); ok {
			t.Errorf("%q is taken for %v", path, got)
		}
	}
}
