package vm

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
)

// ImageID changes when the guest's root is built again, and not when it is copied. It is empty if there is none.
func ImageID() string {
	const superblock = 4096 // with a UUID and the time of the build
	found, _ := findImage()
	root, err := os.Open(found.root)
	if err != nil {
		return ""
	}
	defer root.Close()
	digest := sha256.New()
	_, _ = io.CopyN(digest, root, superblock) // a root that cannot be read does not boot either
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}
