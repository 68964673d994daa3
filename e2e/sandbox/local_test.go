//go:build linux && !remote

package sandbox

import (
	"strconv"

	"code-browser/lib/api"
)

// A host is where the machines are. Here that is the user's own home.
type host struct{}

func (*world) startHost() {}

func (host) hostSettings() []string { return nil }

func (w *world) spool() string { return w.home.Dir + "/cache/sandbox/spool" }

func (w *world) machines() []string {
	return descendants(strconv.Itoa(w.home.Service(api.ServiceVM).PID))
}
