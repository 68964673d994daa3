// Cb-vm runs the code under review in sandboxes.
package main

import (
	"code-browser/cb-vm/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
