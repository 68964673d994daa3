package command

import (
	"io"
	"os"

	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

// maxStream is how much of the end of each stream a report holds.
const maxStream = 1 << 20

// A report is the output of --json.
type report struct{ stdout, stderr *tail.Buffer }

func newReport() report { return report{tail.New(maxStream), tail.New(maxStream)} }

func (r report) streams(stdin io.Reader) wire.Streams {
	return wire.Streams{Stdin: stdin, Stdout: r.stdout, Stderr: r.stderr}
}

func (r report) finish(result api.Run) error {
	var code *int
	if result.Status == api.RunRan {
		code = &result.ExitCode
	}
	return cli.WriteJSON(os.Stdout, struct {
		Status    api.RunStatus `json:"status"`
		ExitCode  *int          `json:"exit_code"`
		Stdout    string        `json:"stdout"`
		Stderr    string        `json:"stderr"`
		Truncated bool          `json:"truncated"`
		Reason    string        `json:"reason"`

		Commit     string        `json:"commit,omitempty"`
		Provider   string        `json:"provider,omitempty"`
		Isolation  api.Isolation `json:"isolation,omitempty"`
		Place      api.Place     `json:"place,omitempty"`
		Image      string        `json:"image,omitempty"`
		DurationMS int64         `json:"duration_ms"`
		Hosts      []api.RunHost `json:"hosts"`
	}{
		result.Status, code, string(r.stdout.Bytes()), string(r.stderr.Bytes()),
		max(r.stdout.Total(), r.stderr.Total()) > maxStream, result.Reason,
		result.Commit, result.Provider, result.Isolation, result.Place, result.Image, result.DurationMS, append([]api.RunHost{}, result.Hosts...),
	})
}
