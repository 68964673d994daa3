// Cb-server is what cb-vm serve runs. It is a program of its own because SQLite needs cgo, which would slow cb run.
package main

import (
	"code-browser/cb-vm/internal/server/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
