// Figures counts the diagrams and the displayed formulas in some Markdown files that are drawn in characters.
//
//	go run ./cb-intel/tools/figures [-show] FILE...
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"code-browser/cb-intel/internal/gfm"
	"code-browser/lib/markup"
	"code-browser/lib/safetext"
	"code-browser/lib/text"
)

func main() {
	show := flag.Bool("show", false, "print each drawing under its source")
	flag.Parse()
	all, drawn := map[markup.Kind]int{}, map[markup.Kind]int{}
	for _, file := range flag.Args() {
		source, err := os.ReadFile(file)
		if err != nil {
			log.Fatal(err)
		}
		content, _ := text.Decode(source)
		for _, b := range gfm.Parse(content, gfm.File).Blocks {
			if b.Kind != markup.Diagram && b.Kind != markup.Formula {
				continue
			}
			if all[b.Kind]++; len(b.Drawings) == 0 {
				fmt.Printf("%s:%d: %s\n", file, b.Line, safetext.Line(b.Note))
				continue
			}
			if drawn[b.Kind]++; *show {
				fmt.Printf("%s:%d:\n%s\n\n", file, b.Line, safetext.Block(b.Text.Text))
				for _, line := range b.Drawings[0] {
					fmt.Println(safetext.Line(line.Text))
				}
			}
		}
	}
	fmt.Printf("%d of %d diagrams, %d of %d formulas\n", drawn[markup.Diagram], all[markup.Diagram], drawn[markup.Formula], all[markup.Formula])
}
