package harness

import (
	"strings"

	"code-browser/lib/wire"
)

// Printed gathers what a command in a sandbox prints. Its two streams arrive in no fixed order, so they are kept apart.
type Printed struct{ stdout, stderr strings.Builder }

// Streams returns where the command is to print.
func (p *Printed) Streams() wire.Streams { return wire.Streams{Stdout: &p.stdout, Stderr: &p.stderr} }

// String returns all of the standard output, and then the errors.
func (p *Printed) String() string { return p.stdout.String() + p.stderr.String() }
