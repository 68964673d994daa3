// Cb-intel knows what code means. It outlines, compares, navigates and colours files for cb's windows.
package main

import (
	"code-browser/cb-intel/internal/command"
	"code-browser/lib/cli"
)

func main() { cli.Main(command.Root()) }
