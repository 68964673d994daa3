// Cb opens windows on repositories, and supervises the services behind them.
package main

import (
	"code-browser/cb/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
