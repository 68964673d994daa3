// Pin rewrites a list of images, giving each NAME:TAG the digest that a registry has for it now.
//
//	go run ./cb-regcache/tools/pin [-registry HOST/PATH] lib/images/pins.txt
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// platforms are those of the guest.
var platforms = []v1.Platform{{OS: "linux", Architecture: "amd64"}, {OS: "linux", Architecture: "arm64"}}

func main() {
	registry := flag.String("registry", "docker.io/library", "look the images up under `HOST/PATH`")
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: pin [-registry HOST/PATH] FILE")
		os.Exit(2)
	}
	if err := pin(context.Background(), *registry, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "pin:", err)
		os.Exit(1)
	}
}

// pin leaves the file as it is unless every image is found.
func pin(ctx context.Context, registry, file string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	list, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var pinned []byte
	for line := range strings.FieldsSeq(string(list)) {
		image, _, _ := strings.Cut(line, "@")
		digest, err := lookUp(ctx, path.Join(registry, image))
		if err != nil {
			return fmt.Errorf("%s: %w", image, err)
		}
		pinned = fmt.Appendf(pinned, "%s@%s\n", image, digest)
	}
	return os.WriteFile(file, pinned, 0o644)
}

// lookUp returns the digest of an image's index, so that one pin serves every guest. It is computed from the bytes.
func lookUp(ctx context.Context, image string) (v1.Hash, error) {
	tag, err := name.NewTag(image, name.StrictValidation)
	if err != nil {
		return v1.Hash{}, err
	}
	index, err := remote.Index(tag, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return v1.Hash{}, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return v1.Hash{}, err
	}
	for _, platform := range platforms {
		if !slices.ContainsFunc(manifest.Manifests, func(d v1.Descriptor) bool { return d.Platform != nil && d.Platform.Satisfies(platform) }) {
			return v1.Hash{}, fmt.Errorf("it has no image for %s", platform)
		}
	}
	return index.Digest()
}
