package rest

import "strings"

// IsBoxName reports whether a box can be called that. Its name is part of a host's, whose case ssh ignores.
func IsBoxName(name string) bool {
	return name != "" && len(name) <= 63 && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// A CredentialKind says where the secret for a box's repository comes from.
type CredentialKind string

// The kinds.
const (
	CredentialNone  CredentialKind = "none"  // the repository is public
	CredentialToken CredentialKind = "token" // the user's, which the server holds in memory only
	CredentialApp   CredentialKind = "app"   // minted by the server's GitHub App
)

// A PushPolicy says when a box's credential permits pushing.
type PushPolicy string

// The policies.
const (
	PushAlways   PushPolicy = "always"
	PushApproved PushPolicy = "approved" // only for the Push that the server is carrying out
)

// CreateRepository names what a new box clones into /workspace.
type CreateRepository struct {
	URL string `json:"url"`
	// Branch is the repository's default unless it is given.
	Branch string `json:"branch,omitempty"`
	// Token and App are the two sources of a credential.
	Token string     `json:"token,omitempty"`
	App   bool       `json:"app,omitempty"`
	Push  PushPolicy `json:"push,omitempty"`
}

// ChangeRepository is the body of a PATCH. What is left out stays as it is.
type ChangeRepository struct {
	Token string     `json:"token,omitempty"`
	Push  PushPolicy `json:"push,omitempty"`
}

// A Box is what a sandbox of that mode has besides.
type Box struct {
	// HostKey is the public key of its ssh server, as in known_hosts.
	HostKey string `json:"hostKey"`
	// HasMachine is false before its first start, and once its idle machine has been removed.
	HasMachine bool        `json:"hasMachine"`
	Repository *Repository `json:"repository,omitempty"`
}

// A Repository is the one that a box has cloned.
type Repository struct {
	URL        string         `json:"url"`
	Branch     string         `json:"branch,omitempty"`
	Credential CredentialKind `json:"credential"`
	// NeedsToken is set if the server has restarted since it was given the user's token.
	NeedsToken bool       `json:"needsToken,omitempty"`
	Push       PushPolicy `json:"push"`
}

// A Push is one that has been approved: of a commit in the box, given by its full id, to a branch.
type Push struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Pushed is a Push that has been made.
type Pushed struct {
	Push
	// Output is what git said. It is foreign text.
	Output string `json:"output"`
}

// CreatePull asks for a pull request between two branches of a box's repository.
type CreatePull struct {
	Head string `json:"head"`
	// Base is the repository's default branch unless it is given.
	Base  string `json:"base,omitempty"`
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	Draft bool   `json:"draft,omitempty"`
}

// A Pull is a pull request that has been opened.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}
