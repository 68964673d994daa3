package api

import "code-browser/lib/wire"

// MaxMirrorPack bounds what a mirror takes at once, in bytes.
const MaxMirrorPack = 8 << 30

// cb-git's methods for mirrors. A mirror is a bare repository in the cache that holds a copy of a dev box's checkout,
// so that every other method can read that. What is put in one is as untrusted as a stranger's clone.
var (
	// GitMirror describes a mirror, which need not exist.
	GitMirror = wire.Unary[MirrorParams, Mirror]{Name: "git.mirror", Retry: true}
	// GitReceive takes a pack as its input, and then gives a mirror the two branches and no other. The pack may leave out
	// all that the mirror's Tips lead to.
	GitReceive = wire.Duplex[ReceiveParams, Mirror]{Name: "git.receive"}
)

// MirrorParams name a mirror, with up to 63 lower-case letters, digits and dashes.
type MirrorParams struct {
	Name string `json:"name"`
}

// A Mirror has no tips until it has received something.
type Mirror struct {
	Location Path     `json:"location"`
	Tips     []string `json:"tips"`
}

// ReceiveParams are the parameters of GitReceive. Each label is a branch's name, and each commit a full id.
type ReceiveParams struct {
	MirrorParams
	// Head becomes the current branch, and Default, if there is one, origin's default branch.
	Head    Revision `json:"head"`
	Default Revision `json:"default,omitzero"`
	// Shallow lists the commits whose parents the sender lacks.
	Shallow []string `json:"shallow,omitempty"`
}
