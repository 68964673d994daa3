//go:build cgo

// Bareparse is the benchmark's peer for cb-intel symbols. It reads the files that it is given, parses them as Go on
// all cores, and prints how many milliseconds the parsing alone took.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/golang"
)

func main() {
	blobs := make(chan []byte, len(os.Args))
	for _, path := range os.Args[1:] {
		blob, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		blobs <- blob
	}
	close(blobs)

	start := time.Now()
	var parsing sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		parsing.Go(func() {
			parser := sitter.NewParser()
			parser.SetLanguage(golang.GetLanguage())
			for blob := range blobs {
				tree, err := parser.ParseCtx(context.Background(), nil, blob)
				if err != nil {
					log.Fatal(err)
				}
				tree.Close()
			}
		})
	}
	parsing.Wait()
	fmt.Println(time.Since(start).Seconds() * 1000)
}
