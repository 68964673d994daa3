package command

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// A textInput is a pair of flags that give some text, the one in place and the other in a file.
type textInput struct{ what, inline, file string }

var (
	bodyInput       = textInput{"body", "message", "file"}
	summaryInput    = textInput{"summary", "message", "file"}
	suggestionInput = textInput{"suggestion", "suggest", "suggest-file"}
)

func messageFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringP("message", "m", "", "the `TEXT`, in Markdown; - reads standard input")
	cmd.Flags().StringP("file", "F", "", "read the text from `FILE`")
	cmd.Flags().String("generated-by", "", "declare that the model `NAME` wrote the text")
	cmd.MarkFlagsMutuallyExclusive("message", "file")
	return cmd
}

func contentFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("suggest", "", "suggest replacing the lines with `TEXT`; an empty one deletes them")
	cmd.Flags().String("suggest-file", "", "read the suggestion from `FILE`")
	cmd.MarkFlagsMutuallyExclusive("suggest", "suggest-file")
	return messageFlags(cmd)
}

func (in textInput) readsStdin(c *call) bool {
	return c.option(in.inline) == "-" || c.option(in.file) == "-"
}

// read returns nil if neither flag was given.
func (in textInput) read(c *call) (*string, error) {
	var from io.Reader
	switch {
	case in.readsStdin(c):
		from = c.InOrStdin()
	case c.Flag(in.inline).Changed:
		decoded, err := readText(in.what, strings.NewReader(c.option(in.inline)))
		return &decoded, err
	case c.Flag(in.file).Changed:
		file, err := os.Open(c.option(in.file))
		if err != nil {
			return nil, fmt.Errorf("cannot read the %s: %w", in.what, err)
		}
		defer file.Close()
		from = file
	default:
		return nil, nil
	}
	decoded, err := readText(in.what, from)
	// What a failed command left in a file or a pipe must not erase a summary, or suggest deleting lines.
	if err == nil && decoded == "" {
		err = fmt.Errorf("the %s that was read is empty; if that is meant, give --%s ''", in.what, in.inline)
	}
	return &decoded, err
}

// readText takes text as any editor saves it, and drops the last line's ending.
func readText(what string, from io.Reader) (string, error) {
	const maxRaw = 4*api.MaxBody + 8 // a line ending in UTF-16 is four bytes for one
	raw, err := io.ReadAll(io.LimitReader(from, maxRaw+1))
	if err != nil {
		return "", fmt.Errorf("cannot read the %s: %w", what, err)
	}
	if len(raw) > maxRaw {
		return "", wire.Errorf(wire.Limit, "the %s is over the limit of %d KiB; shorten it", what, api.MaxBody>>10)
	}
	decoded, encoding := text.Decode(raw)
	if encoding == text.Binary {
		return "", fmt.Errorf("the %s is not text; save it as UTF-8", what)
	}
	return strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decoded), "\n"), nil
}

// content returns what the flags say on top of what a comment says already, and whether they said anything.
func (c *call) content(content api.Content) (_ api.Content, given bool, err error) {
	if bodyInput.readsStdin(c) && suggestionInput.readsStdin(c) {
		return content, false, cli.Usagef("standard input can give the body or the suggestion, not both")
	}
	body, err := bodyInput.read(c)
	if err != nil {
		return content, false, err
	}
	suggestion, err := suggestionInput.read(c)
	if body != nil {
		content.Body = *body
	}
	if suggestion != nil {
		content.Suggestion = suggestion
	}
	if c.Flag("generated-by").Changed {
		content.GeneratedBy = c.option("generated-by")
	}
	return content, body != nil || suggestion != nil, err
}

func errNoText() error { return cli.Usagef("give the text with -m TEXT, -m - or -F FILE") }

func checkChoice[T ~string](what string, value T, values ...T) error {
	if value != "" && !slices.Contains(values, value) {
		return cli.Usagef("there is no %s %q; use one of %s", what, value, strings.Join(words(values), ", "))
	}
	return nil
}

var lineRange = regexp.MustCompile(`:(\d+)(?:-(\d+))?$`)

// parseAnchor reads PATH[:LINE[-LINE]]. A name that itself ends like that is written in quotes.
func parseAnchor(arg string) (a api.Anchor, err error) {
	if m := lineRange.FindStringSubmatch(arg); m != nil {
		first, firstErr := strconv.Atoi(m[1])
		last, lastErr := first, firstErr
		if m[2] != "" {
			last, lastErr = strconv.Atoi(m[2])
		}
		if firstErr != nil || lastErr != nil || first < 1 || last < first {
			return a, fmt.Errorf("%s names no lines; they count from 1, first to last", arg)
		}
		arg, a.Line, a.EndLine = strings.TrimSuffix(arg, m[0]), first, last
	}
	a.Path, err = api.ParsePath(arg)
	return a, err
}

// find reads a path as cb open does: from the opened directory if there is such a file, and else from the top.
func (c *call) find(subject api.Subject, p api.Path) api.Path {
	name := string(p)
	if filepath.IsAbs(name) {
		// The location has its symlinks resolved, and the file itself may be one.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
			name = filepath.Join(dir, filepath.Base(name))
		}
		if inside, ok := strings.CutPrefix(name, string(subject.Repo.Location)+"/"); ok {
			return api.Path(inside)
		}
		return p
	}
	near := api.Path(path.Join(string(subject.Repo.Prefix), name))
	if subject.Repo.Prefix == "" {
		return near
	}
	if _, err := api.GitFile.Call(c.ctx, c.client, api.FileParams{RangeParams: subject.Range(), Path: near}); err == nil {
		return near
	}
	return p
}

// expand returns the one id that starts with prefix. With none it returns the prefix, which may be the whole id of
// something in another round.
func expand(what, prefix string, ids []string) (string, error) {
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
	switch {
	case len(ids) == 0 || prefix == "" || slices.Contains(ids, prefix):
		return prefix, nil
	case len(ids) > 1:
		return "", fmt.Errorf("%d %ss have an id that starts with %s; give more of it", len(ids), what, prefix)
	}
	return ids[0], nil
}
