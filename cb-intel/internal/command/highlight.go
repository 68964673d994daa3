package command

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/safetext"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// looks gives each class its name in JSON, and a style from the terminal's own palette.
var looks = [...]struct{ name, sgr string }{
	api.ClassPlain:     {"plain", "0"},
	api.ClassKeyword:   {"keyword", "35"},
	api.ClassType:      {"type", "33"},
	api.ClassFunction:  {"function", "34"},
	api.ClassString:    {"string", "32"},
	api.ClassEscape:    {"escape", "36"},
	api.ClassNumber:    {"number", "36"},
	api.ClassConstant:  {"constant", "36"},
	api.ClassComment:   {"comment", "2"},
	api.ClassOperator:  {"operator", "0"},
	api.ClassBuiltin:   {"builtin", "36"},
	api.ClassAttribute: {"attribute", "33"},
	api.ClassTag:       {"tag", "34"},
	api.ClassHeading:   {"heading", "1;34"},
	api.ClassEmphasis:  {"emphasis", "3"},
	api.ClassStrong:    {"strong", "1"},
	api.ClassInserted:  {"inserted", "32"},
	api.ClassDeleted:   {"deleted", "31"},
}

func highlightCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "highlight REV PATH",
		Short: "Print a file with its syntax coloured",
		Long: `Print a file with its syntax coloured. The language goes by the file's name, or else by its #! line.

When piped, each line is a JSON record with its text and its spans. A span runs from "column" up to but not including
"end_column", counting characters from 1.`,
		Example: `  cb-intel highlight HEAD main.go
  cb-intel -C ~/src/app highlight v2.0 setup.py | jq -c '.spans[] | select(.class == "comment")'`,
		Args: cli.Args("REV", "PATH"),
		RunE: runHighlight,
	}
	cli.JSONFlag(cmd)
	return cmd
}

func runHighlight(cmd *cobra.Command, args []string) error {
	path, err := api.ParsePath(args[1])
	if err != nil {
		return cli.Usagef("%w", err)
	}
	repo, p, err := target(cmd)
	if err != nil {
		return err
	}
	session := launch.Connect(p, api.Lease{Kind: "command", Title: "cb-intel highlight"})
	defer session.Close()
	file := api.ShowParams{RevParams: api.RevParams{Repo: repo, Rev: args[0]}, Path: path}
	lines, rows, err := colour(cmd.Context(), session.Client(), file)
	if err != nil {
		return err
	}

	out := bufio.NewWriter(cmd.OutOrStdout())
	asJSON, noColor := cli.WantsJSON(cmd), os.Getenv("NO_COLOR") != ""
	for i, spans := range rows {
		line, _ := lines.Line(i + 1)
		switch {
		case asJSON:
			err = cli.WriteJSON(out, newRecord(i+1, line, spans))
		case noColor:
			_, err = out.WriteString(paint(line, nil))
		default:
			_, err = out.WriteString(paint(line, spans))
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// colour returns a file's lines, and the last word on the spans of each.
func colour(ctx context.Context, c *wire.Client, file api.ShowParams) (text.Lines, [][]api.Span, error) {
	blob := blobBuffer()
	entry, err := api.GitShow.Call(ctx, c, file, blob)
	if wire.CodeOf(err) == wire.Limit {
		return text.Lines{}, nil, fmt.Errorf("%w; print it with cb-git show", err)
	} else if err != nil {
		return text.Lines{}, nil, err
	}
	content, encoding := text.Decode(blob.Bytes())
	if encoding == text.Binary {
		return text.Lines{}, nil, fmt.Errorf("%s is binary; get its bytes with cb-git show", file.Path.Quoted())
	}
	lines := text.Split(content)
	rows := make([][]api.Span, lines.Len())
	params := api.HighlightParams{BlobParams: api.BlobParams{Repo: file.Repo, Blob: entry.Blob}, Path: file.Path}
	_, err = api.IntelHighlight.Call(ctx, c, params, func(block api.Highlight) error {
		copy(rows[block.Line-1:], block.Lines)
		return nil
	})
	return lines, rows, err
}

func paint(line string, spans []api.Span) string {
	var painted strings.Builder
	at := 0
	for _, span := range spans {
		fmt.Fprintf(&painted, "%s\x1b[%sm%s\x1b[m",
			safetext.Block(line[at:span.Start()]), looks[span.Class()].sgr, safetext.Block(line[span.Start():span.End()]))
		at = span.End()
	}
	return painted.String() + safetext.Block(line[at:]) + "\n"
}

type record struct {
	Line  int          `json:"line"`
	Text  string       `json:"text"`
	Spans []spanRecord `json:"spans"`
}

type spanRecord struct {
	Column    int    `json:"column"`
	EndColumn int    `json:"end_column"`
	Class     string `json:"class"`
}

func newRecord(n int, line string, spans []api.Span) record {
	r := record{Line: n, Text: line, Spans: make([]spanRecord, len(spans))}
	at, column := 0, 1
	for i, span := range spans {
		start := column + utf8.RuneCountInString(line[at:span.Start()])
		at, column = span.End(), start+utf8.RuneCountInString(line[span.Start():span.End()])
		r.Spans[i] = spanRecord{start, column, looks[span.Class()].name}
	}
	return r
}
