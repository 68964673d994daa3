package boxcommand

import (
	"unicode/utf8"

	"github.com/spf13/cobra"

	"code-browser/lib/cli"
	"code-browser/lib/rest"
)

// machine holds the flags that a box and a template share.
type machine struct {
	limits rest.Limits
	allow  []string
	closed bool
}

// declare takes the name of what they apply to, such as "the box".
func (m *machine) declare(cmd *cobra.Command, subject string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&m.allow, "allow", nil, "let "+subject+" reach only `HOST`; may be repeated")
	flags.BoolVar(&m.closed, "no-network", false, "let "+subject+" reach no host but that of a box's repository")
	flags.IntVar(&m.limits.MemoryMiB, "memory-mib", 0, "give "+subject+" `N` MiB of memory")
	flags.IntVar(&m.limits.CPUs, "cpus", 0, "give "+subject+" `N` processors")
	flags.IntVar(&m.limits.Processes, "processes", 0, "give "+subject+" up to `N` processes and threads")
	flags.IntVar(&m.limits.DiskGiB, "disk-gib", 0, "give "+subject+" `N` GiB of disk")
	cmd.MarkFlagsMutuallyExclusive("allow", "no-network")
}

// allowList is nil if the user has left the network to the defaults.
func (m *machine) allowList() []string {
	if m.closed {
		return []string{}
	}
	return m.allow
}

// checkText refuses what JSON would silently change on its way to the server, such as a script saved as Latin-1.
func checkText(flag string, values []string) error {
	for _, value := range values {
		if !utf8.ValidString(value) {
			return cli.Usagef("--%s %.60q is not UTF-8; convert it, as with iconv", flag, value)
		}
	}
	return nil
}
