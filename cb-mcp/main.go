// Cb-mcp gives a coding agent the tools with which a person reviews, over the Model Context Protocol.
package main

import (
	"code-browser/cb-mcp/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
