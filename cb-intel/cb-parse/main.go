//go:build cgo

// Cb-parse is cb-intel's worker. It gives up all access to files and the network, and then parses what it is sent.
//
// It is a program of its own so that cb-intel holds no C, and a worker loads nothing but the grammars.
package main

import (
	"fmt"
	"os"

	"code-browser/cb-intel/internal/analyse"
	"code-browser/cb-intel/internal/confine"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/build"
	"code-browser/lib/codec"
)

func main() {
	if len(os.Args) > 1 {
		os.Exit(explain(os.Args[1]))
	}
	do := new(analyse.Analyser).Do
	if err := confine.Process(); err != nil {
		do = func(worker.Job) (codec.Value, error) {
			return nil, fmt.Errorf("the parser cannot be confined: %w", err)
		}
	}
	if err := worker.Serve(os.Stdin, os.Stdout, do); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", worker.Program, err)
		os.Exit(1)
	}
}

// explain answers somebody who has run the program by hand, and returns the exit code.
func explain(argument string) int {
	const about = worker.Program + " parses files for cb-intel, which starts it; see cb-intel --help"
	switch argument {
	case "--version":
		fmt.Println(worker.Program, build.String())
	case "--help", "-h":
		fmt.Println(about)
	default:
		fmt.Fprintln(os.Stderr, about)
		return 2
	}
	return 0
}
