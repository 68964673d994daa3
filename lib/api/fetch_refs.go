package api

import "code-browser/lib/wire"

// cb-git's methods for fetching one change from a forge.
var (
	// GitRemotes lists a repository's remotes that have a URL, by name.
	GitRemotes = wire.Stream[RepoParams, GitRemote, wire.None]{Name: "git.remotes", Retry: true}
	// GitFetchRefs fetches some of a remote's refs, and says what each leads to, in the order asked.
	GitFetchRefs = wire.Stream[FetchRefsParams, Progress, []FetchedRef]{Name: "git.fetch-refs", Retry: true}
)

// A GitRemote is a remote. Its URL holds no password.
type GitRemote struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// MaxFetchRefs bounds the refs of one GitFetchRefs.
const MaxFetchRefs = 16

// FetchRefsParams are the parameters of GitFetchRefs.
type FetchRefsParams struct {
	Repo   Path        `json:"repo"`
	Remote string      `json:"remote"`
	Refs   []WantedRef `json:"refs"`
	Access
}

// Directory returns the directory that names the repository.
func (p FetchRefsParams) Directory() Path { return p.Repo }

// A WantedRef is something to fetch.
type WantedRef struct {
	// From is a ref's full name, a commit's full id, or HEAD for the remote's default branch.
	From string `json:"from"`
	// To is its name under refs/remotes/REMOTE/. A branch defaults to its own. Anything else defaults to none, and then
	// only the commit arrives.
	To string `json:"to,omitempty"`
}

// A FetchedRef is what a WantedRef led to. It is empty if the remote has no such ref.
type FetchedRef struct {
	Commit string `json:"commit"`
	// Label is the remote-tracking branch that was written, if one was.
	Label string `json:"label,omitempty"`
}
