package api

import (
	"strconv"
	"strings"
	"time"

	"code-browser/lib/wire"
)

// The limits of cited runs.
const (
	// MaxCitations is how many runs may be cited in one draft.
	MaxCitations = 100
	// MaxTail bounds a Citation's Tail, in bytes.
	MaxTail = 4 << 10
)

// cb-store's methods for cited runs.
var (
	// StoreCite takes a finished run from cb-vm and attaches it to the draft, under the write's id. It fails as NotFound
	// for a run that is not the lease's, as Denied for one of another repository, and as Conflict if the draft has it.
	StoreCite = wire.Unary[CiteParams, Written]{Name: "store.cite", Retry: true}
	// StoreUncite removes a citation from the draft. One that has been submitted stays.
	StoreUncite = wire.Unary[UnciteParams, Written]{Name: "store.uncite", Retry: true}
	// StoreCitation returns a cited run with all the output that was kept.
	StoreCitation = wire.Unary[CitationParams, RunRecord]{Name: "store.citation", Retry: true}
)

// CiteParams are the parameters of StoreCite.
type CiteParams struct {
	Write
	// Token is that of the lease from VMLease under which the run was recorded. It is not stored.
	Token string `json:"token"`
	Run   string `json:"run"`
}

// UnciteParams are the parameters of StoreUncite.
type UnciteParams struct {
	Write
	Citation string `json:"citation"`
}

// CitationParams are the parameters of StoreCitation.
type CitationParams struct {
	Citation string `json:"citation"`
}

// A Citation is a run that a review gives as evidence. Its commit need not be the review's head.
type Citation struct {
	ID     string    `json:"id"`
	Review string    `json:"review"`
	Author string    `json:"author"`
	Cited  time.Time `json:"cited"`
	Run    Run       `json:"run"`
	// Tail is the end of the output, as foreign text without colours. OutputBytes counts all of the output, and TailCut
	// is set if Tail leaves some of it out.
	Tail        string `json:"tail"`
	TailCut     bool   `json:"tail_cut,omitempty"`
	OutputBytes int64  `json:"output_bytes"`
}

// CommandLine returns the run's command as it would be typed in a shell.
func (r Run) CommandLine() string {
	if len(r.Argv) == 3 && r.Argv[0] == "sh" && r.Argv[1] == "-c" {
		return r.Argv[2]
	}
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"
	words := make([]string, len(r.Argv))
	for i, word := range r.Argv {
		if words[i] = word; word == "" || strings.Trim(word, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Outcome says how the run ended, as in "exit 1" or "timed out".
func (r Run) Outcome() string {
	if r.Status == RunRan {
		return "exit " + strconv.Itoa(r.ExitCode)
	}
	return strings.ReplaceAll(string(r.Status), "-", " ")
}
