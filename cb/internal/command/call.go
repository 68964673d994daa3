package command

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

// maxShown bounds the raw bytes that are made safe for a terminal, which takes holding them all.
const maxShown = 16 << 20

func callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "call METHOD [JSON]",
		Short: "Call a service's method and print the answer",
		Long: `Call a service's method, starting the supervisor if need be.

Each item is printed as a line of JSON, and then the result unless it is empty. Of a method that sends bytes, only the
bytes are printed. Paths in the parameters must be absolute. Calling an unknown method lists the service's methods.`,
		Example: `  cb call cb.status
  cb call git.changed '{"repo":"/src/app","base":"v1.0","head":"v2.0"}'
  cb call git.show '{"repo":"/src/app","rev":"HEAD","path":"go.mod"}'`,
		Args:              cli.Args("METHOD", "[JSON]"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              withProfile(call),
	}
}

func call(cmd *cobra.Command, p profile.Profile, args []string) error {
	method, params := wire.Method{Name: args[0]}, json.RawMessage("{}")
	if len(args) == 2 {
		params = json.RawMessage(args[1])
	}
	services := append([]string{api.ServiceSupervisor}, api.Services()...)
	if !slices.Contains(services, method.Service()) {
		return cli.Usagef("there is no service %q; a method starts with one of: %s", method.Service(), strings.Join(services, ", "))
	}
	if err := json.Unmarshal(params, new(map[string]json.RawMessage)); err != nil {
		return cli.Usagef("the parameters are not a JSON object: %w", err)
	}
	session := launch.Connect(p, api.Lease{Kind: "command", Title: "cb call " + method.Name})
	defer session.Close()

	out := cmd.OutOrStdout()
	printLine := func(line json.RawMessage) error { return cli.WriteJSON(out, line) }
	raw := rawOutput{out: out, terminal: cli.OnTerminal()}
	result, err := session.Client().CallJSON(cmd.Context(), method.Name, params, printLine, &raw)
	switch {
	case err != nil:
		return err
	case raw.used:
		_, err := io.WriteString(out, safetext.Block(raw.held.String()))
		return err
	case string(result) == "{}":
		return nil
	}
	return printLine(result)
}

// rawOutput passes a method's bytes to a pipe as they come, and holds back those that are bound for a terminal.
type rawOutput struct {
	out      io.Writer
	terminal bool
	used     bool
	held     bytes.Buffer
}

func (r *rawOutput) Write(p []byte) (int, error) {
	r.used = true
	switch {
	case !r.terminal:
		return r.out.Write(p)
	case r.held.Len()+len(p) > maxShown:
		return 0, fmt.Errorf("the answer is over %d MiB, too much for a terminal; redirect it to a file", maxShown>>20)
	}
	return r.held.Write(p)
}
