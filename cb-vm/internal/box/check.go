package box

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxCommand bounds a command's arguments and environment together, as Linux does.
const maxCommand = 2 << 20

var toolName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckTool checks the name of a tool.
func CheckTool(name string) error {
	if !toolName.MatchString(name) {
		return wire.Errorf(wire.Invalid, "%.70q is no name for a tool: use up to 64 letters, digits and ._-", name)
	}
	return nil
}

// CheckCommand finds the mistakes that need no machine to show.
func CheckCommand(command api.SandboxCommand) error {
	text := strings.Join(slices.Concat(command.Argv, command.Env, []string{command.Dir}), " ")
	switch {
	case len(command.Argv) == 0 || command.Argv[0] == "":
		return wire.Errorf(wire.Invalid, "the command is empty")
	case len(text) > maxCommand:
		return wire.Errorf(wire.Limit, "the command and its environment are over the limit of %d MiB", maxCommand>>20)
	case strings.Contains(text, "\x00"):
		return wire.Errorf(wire.Invalid, "the command holds a NUL byte")
	case command.TimeoutMS < 0 || command.TimeoutMS > (365*24*time.Hour).Milliseconds():
		return wire.Errorf(wire.Invalid, "the timeout must be from 0 to a year")
	}
	return CheckEnv(command.Env)
}

// CheckEnv checks NAME=VALUE pairs.
func CheckEnv(env []string) error {
	for _, pair := range env {
		if strings.Index(pair, "=") < 1 || strings.Contains(pair, "\x00") {
			return wire.Errorf(wire.Invalid, "%.60q is not NAME=VALUE", pair)
		}
	}
	return nil
}
