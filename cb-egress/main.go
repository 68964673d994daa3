// Cb-egress is an HTTP proxy that lets a sandbox, a container or a job reach only the hosts on a list.
package main

import (
	"code-browser/cb-egress/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
