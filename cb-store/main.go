// Command cb-store keeps reviews. It is cb's store service, and the program behind cb review.
package main

import (
	"code-browser/cb-store/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
