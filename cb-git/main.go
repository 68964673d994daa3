// Command cb-git reads git repositories that nobody has vouched for, as a pipeline tool and as cb's git service.
package main

import (
	"code-browser/cb-git/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
