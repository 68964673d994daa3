package repo

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

const (
	maxPattern = 16 << 10
	// A line longer than maxExcerpt bytes is cut to that many, from excerptLead bytes before the match.
	maxExcerpt  = 500
	excerptLead = 60
)

var errEnough = errors.New("the limit was reached")

// Grep implements api.GitGrep.
func (r *Repo) Grep(ctx context.Context, p api.GrepParams, send func(api.Match) error) (api.GrepResult, error) {
	call, err := grepCall(p)
	if err != nil {
		return api.GrepResult{}, err
	}
	commit, err := r.resolve(ctx, p.Rev)
	if err == nil {
		err = r.needTree(ctx, commit, call.Paths...)
	}
	if err != nil {
		return api.GrepResult{}, err
	}
	call.IDs = []string{commit}
	found := 0
	stderr, err := r.git.Run(ctx, call, git.Records("\x00\x00\x00\n", func(fields []string) error {
		if found++; p.Limit > 0 && found > p.Limit {
			return errEnough
		}
		line, lineErr := strconv.Atoi(fields[1])
		column, columnErr := strconv.Atoi(fields[2])
		if lineErr != nil || columnErr != nil {
			return malformed("grep", strings.Join(fields, ":"))
		}
		match := excerpt(fields[3], column-1, line == 1)
		match.Path, match.Line = api.Path(strings.TrimPrefix(fields[0], commit+":")), line
		return send(match)
	}))
	failure, failed := errors.AsType[*git.Failure](err)
	switch {
	case errors.Is(err, errEnough):
		return api.GrepResult{Truncated: true}, nil
	case failed && strings.HasPrefix(failure.Reason(), "-e option, "):
		reason := failure.Reason()
		return api.GrepResult{}, wire.Errorf(wire.Invalid,
			"the pattern is not an extended regular expression:%s; correct it, or search for it literally", reason[strings.LastIndexByte(reason, ':')+1:])
	case err == nil && lacksObject(stderr): // git goes on past a blob that it cannot read
		return api.GrepResult{}, r.missing("files that the search had to skip")
	}
	return api.GrepResult{}, r.explain(err)
}

func grepCall(p api.GrepParams) (git.Call, error) {
	switch {
	case p.Pattern == "" || strings.ContainsAny(p.Pattern, "\n\x00"):
		return git.Call{}, wire.Errorf(wire.Invalid, "the pattern is empty or holds a newline or NUL; give one line of text")
	case len(p.Pattern) > maxPattern:
		return git.Call{}, wire.Errorf(wire.Limit, "the pattern is over the limit of %d KiB; search for a part of it", maxPattern>>10)
	case p.Limit < 0:
		return git.Call{}, errNegativeLimit()
	}
	flags := []string{"--fixed-strings", "-e" + p.Pattern}
	if p.Regexp {
		flags[0] = "--extended-regexp"
	}
	if p.IgnoreCase {
		flags = append(flags, "--ignore-case")
	}
	if p.Word {
		flags = append(flags, "--word-regexp")
	}
	paths, err := pathArguments(p.Paths...)
	return git.Call{Command: git.Grep, Flags: flags, Paths: paths}, err
}

// excerpt describes a match at a byte offset in a line, as package text would decode the line.
func excerpt(line string, offset int, first bool) api.Match {
	line = strings.TrimSuffix(line, "\r")
	if rest, ok := strings.CutPrefix(line, "\uFEFF"); ok && first {
		line, offset = rest, offset-(len(line)-len(rest))
	}
	offset = min(max(offset, 0), len(line))
	column := utf8.RuneCountInString(line[:offset]) + 1
	if !utf8.ValidString(line) {
		if decoded, encoding := text.Decode([]byte(line)); encoding == text.Latin1 {
			line, offset = decoded, len(string([]rune(decoded)[:offset]))
		}
	}
	if len(line) <= maxExcerpt {
		return api.Match{Column: column, Text: line}
	}
	start := runeStart(line, max(offset-excerptLead, 0))
	return api.Match{Column: column, Text: line[start:runeStart(line, min(start+maxExcerpt, len(line)))], Cut: true}
}

// runeStart moves an offset back to the start of the character that it is in.
func runeStart(s string, offset int) int {
	for i := offset; i >= 0 && i > offset-utf8.UTFMax; i-- {
		if i == len(s) || utf8.RuneStart(s[i]) {
			return i
		}
	}
	return offset
}
