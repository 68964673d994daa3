// Cb-regcache keeps the layers and manifests of container images, and serves them to whoever their registry would.
package main

import (
	"code-browser/cb-regcache/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
