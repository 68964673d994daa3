// Barehtml is the benchmark's peer for Markdown. It prints how many milliseconds goldmark takes to turn a file that is
// in memory into HTML, once it has warmed up.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func main() {
	source, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	var times [5]time.Duration
	for i := range times {
		start := time.Now()
		if err := markdown.Convert(source, new(bytes.Buffer)); err != nil {
			log.Fatal(err)
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times[:])
	fmt.Println(times[len(times)/2].Seconds() * 1000)
}
