// Typeset renders blobs of Markdown as a window does, with services that are running, for tests and benchmarks. It
// prints each page followed by a form feed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/markdown"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/codec"
	"code-browser/lib/markup"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

func main() {
	var p profile.Profile
	flag.StringVar(&p.Run, "sockets", "", "the `DIR` of the services' sockets")
	flag.StringVar(&build.ID, "build", "", "their build's `ID`")
	repo := flag.String("repo", "", "the repository's absolute `PATH`")
	width := flag.Int("width", 100, "the width in `CELLS`")
	timed := flag.Bool("time", false, "print only the milliseconds from asking for the parse until all rows are laid out")
	added := flag.Bool("added", false, "render each as a file that was added")
	flag.Parse()
	ctx, client := context.Background(), &wire.Client{Dial: p.Dial}
	for _, id := range flag.Args() {
		blob := api.BlobParams{Repo: api.Path(*repo), Blob: id}
		source, _, err := api.GitBlob.Collect(ctx, client, blob, 0)
		check(err)
		content := doc.Decode(source)
		sides, hunks := [2]doc.Content{content, content}, []api.Hunk(nil)
		if *added {
			sides[doc.Base], hunks = doc.Decode(nil), []api.Hunk{{NewStart: 1, NewLines: content.Lines.Len()}}
		}
		file, err := doc.New(api.File{}, sides, hunks)
		check(err)
		render := func() *markdown.Page {
			encoded, _, err := api.IntelMarkdown.Collect(ctx, client, api.MarkdownParams{BlobParams: blob}, 0)
			check(err)
			parsed := new(markup.Document)
			check(codec.Decode(encoded, parsed))
			if *added {
				return markdown.NewPage(file, [2]*markup.Document{doc.Head: parsed, doc.Base: {}}, *width)
			}
			return markdown.NewPage(file, [2]*markup.Document{parsed, parsed}, *width)
		}
		if !*timed {
			fmt.Print(render().Sides[doc.Head].Lines.String(), "\f")
			continue
		}
		var times [5]time.Duration
		for i := range times {
			start := time.Now()
			render()
			times[i] = time.Since(start)
		}
		slices.Sort(times[:])
		fmt.Println(times[len(times)/2].Seconds() * 1000)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
