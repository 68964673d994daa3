package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
)

func lineRange(first, last int) string {
	if first == last {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}

func outlineCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "outline REV PATH",
		Short: "List the definitions in a file",
		Long:  "List the definitions in a file, in order. A definition's lines include its doc comment, decorators and attributes.",
		Example: `  cb-intel outline HEAD store.go
  cb-intel outline v2.0 app.py | jq -r 'select(.kind == "class") | .name'`,
		Args: cli.Args("REV", "PATH"),
	}, runOutline)
}

func runOutline(s session, args []string) error {
	path, err := api.ParsePath(args[1])
	if err != nil {
		return cli.Usagef("%w", err)
	}
	file, err := api.GitFile.Call(s.ctx, s.client, api.FileParams{RangeParams: api.RangeParams{Repo: s.repo, Base: args[0], Head: args[0]}, Path: path})
	if err != nil {
		return err
	}
	var outline api.Outline
	if file.NewMode == api.ModeFile || file.NewMode == api.ModeExecutable {
		params := api.OutlineParams{BlobParams: api.BlobParams{Repo: s.repo, Blob: file.NewBlob}, Path: path}
		if outline, err = api.IntelOutline.Call(s.ctx, s.client, params); err != nil {
			return err
		}
	}
	if outline.Notice != "" {
		return fmt.Errorf("%s has no outline: %s", path.Quoted(), outline.Notice)
	} else if outline.Language == "" {
		s.note("%s is in no language that cb can parse", path.Quoted())
	}
	return cli.Print(s.cmd, func(d api.Definition) []string {
		return []string{lineRange(d.Line, d.EndLine), string(d.Kind), strings.Repeat("  ", d.Depth) + d.Name}
	}, outline.Definitions...)
}

func symbolsCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "symbols BASE HEAD",
		Short: "List what changed between two revisions, by symbol",
		Long: `List what changed between two revisions, by symbol: added, removed, renamed, moved, modified, reformatted or comments.
The last two are given only when the code is sure to mean what it did. What lies outside every definition has the kind
top-level. Files in other languages are left out, and those that could not be parsed are named on standard error.`,
		Example: `  cb-intel symbols main...HEAD
  cb-intel symbols HEAD~ HEAD | jq -c 'select(.signature)'`,
		Args: cli.Args("BASE", "HEAD"),
	}, runSymbols)
}

type symbolRecord struct {
	Path api.Path `json:"path"`
	api.SymbolChange
	FormattingOnly bool `json:"formatting_only,omitempty"`
}

func runSymbols(s session, args []string) error {
	between, err := s.between(args)
	if err != nil {
		return err
	}
	files := map[api.Path]api.FileSymbols{}
	_, err = api.IntelSymbols.Call(s.ctx, s.client, api.SymbolsParams{RangeParams: between}, func(file api.FileSymbols) error {
		files[file.Path] = file
		return nil
	})
	if err != nil {
		return err
	}
	var records []symbolRecord
	for _, path := range slices.Sorted(maps.Keys(files)) {
		file := files[path]
		if file.Notice != "" {
			s.note("%s has no symbols: %s", path.Quoted(), file.Notice)
		}
		if file.FormattingOnly && len(file.Symbols) == 0 { // only the space between definitions changed
			file.Symbols = []api.SymbolChange{{Kind: api.KindTopLevel, Change: api.SymbolReformatted}}
		}
		for _, symbol := range file.Symbols {
			records = append(records, symbolRecord{path, symbol, file.FormattingOnly})
		}
	}
	return cli.Print(s.cmd, symbolRecord.columns, records...)
}

func (r symbolRecord) columns() []string {
	var notes []string
	if r.Signature {
		notes = append(notes, "signature changed")
	}
	if r.OldName != "" {
		notes = append(notes, "was "+r.OldName)
	}
	if r.OldPath != "" {
		notes = append(notes, "from "+r.OldPath.Quoted())
	}
	place := r.Path.Quoted()
	if line := cmp.Or(r.Line, r.OldLine); line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	return []string{place, string(r.Change), string(r.Kind), r.Name, strings.Join(notes, ", ")}
}

func findCommand() *cobra.Command {
	var limit int
	cmd := withSession(&cobra.Command{
		Use:     "find REV QUERY",
		Short:   "Find definitions by name",
		Long:    "Find the definitions whose qualified names hold the query's characters in order, best first. A capital makes case count.",
		Example: "  cb-intel find HEAD storeget",
		Args:    cli.Args("REV", "QUERY"),
	}, func(s session, args []string) error {
		tags, result, err := api.IntelFindSymbol.Collect(s.ctx, s.client, api.FindSymbolParams{RevParams: s.at(args[0]), Query: args[1], Limit: limit})
		if err != nil {
			return err
		}
		if result.Notice != "" {
			s.note("%s", result.Notice)
		}
		return cli.Print(s.cmd, func(t api.Tag) []string {
			return []string{t.Name, string(t.Kind), fmt.Sprintf("%s:%d", t.Path.Quoted(), t.NameLine)}
		}, tags...)
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 100, "list at most `N`")
	return cmd
}
