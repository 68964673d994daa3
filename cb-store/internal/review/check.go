package review

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/wire"
)

func invalid(format string, args ...any) error { return wire.Errorf(wire.Invalid, format, args...) }

func checkID(what, id string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if id == "" || len(id) > api.MaxID || strings.Trim(id, alphabet) != "" {
		return invalid("the %s must be 1 to %d letters, digits, - and _, not %.80q", what, api.MaxID, id)
	}
	return nil
}

func checkSize(what, text string, limit int) error {
	if len(text) > limit {
		return wire.Errorf(wire.Limit, "the %s is %d bytes, over the limit of %d KiB; shorten it", what, len(text), limit>>10)
	}
	return nil
}

func checkChoice[T ~string](what string, value T, choices []T) error {
	if value != "" && !slices.Contains(choices, value) {
		return invalid("there is no %s %.40q; use one of %s", what, value, strings.Trim(fmt.Sprint(choices), "[]"))
	}
	return nil
}

func checkSide(side api.Side) error {
	return checkChoice("side", side, []api.Side{api.SideHead, api.SideBase})
}

// checkSubject insists on full ids, because a name could mean another commit tomorrow.
func checkSubject(s api.Subject) error {
	if !filepath.IsAbs(string(s.Repo.Location)) {
		return invalid("the subject needs its repository's absolute path; pass what git.open returns")
	}
	if err := checkChoice("kind of part", s.Part.Kind, []api.PartKind{api.PartSince, api.PartCommit}); err != nil {
		return err
	} else if s.Part.Kind == api.PartSince && s.Part.Head.Commit != s.Head.Commit {
		return invalid("the part since a review must end at the subject's head")
	}
	for _, side := range []api.Revision{s.Base, s.Head, s.Shown().Base, s.Shown().Head} {
		if n := len(side.Commit); n != 40 && n != 64 || strings.Trim(side.Commit, "0123456789abcdef") != "" {
			return invalid("%.80q is not a full commit id; pass what git.open returns", side.Commit)
		}
	}
	return cmp.Or(checkSize("base's label", s.Base.Label, api.MaxName), checkSize("head's label", s.Head.Label, api.MaxName))
}

func checkWrite(w api.Write) error {
	return cmp.Or(checkID("write's id", w.ID), checkSubject(w.Subject),
		checkSize("writer", w.Writer, api.MaxName), checkSize("author", w.Author, api.MaxName))
}

// checkContent lets a comment say nothing if it has a flag that speaks for it.
func checkContent(c api.Content, flag api.Flag) error {
	if strings.TrimSpace(c.Body) == "" && c.Suggestion == nil && flag == "" {
		return invalid("the comment is empty; give it some text")
	}
	return cmp.Or(checkText(c.Body, c.Suggestion, api.MaxBody), checkSize("generator's name", c.GeneratedBy, api.MaxName),
		checkChoice("flag", flag, api.Flags()))
}

func checkText(body string, suggestion *string, limit int) error {
	if suggestion == nil {
		return checkSize("body", body, limit)
	}
	return cmp.Or(checkSize("body", body, limit), checkSize("suggestion", *suggestion, limit))
}

func checkSuggestion(c api.Content, kind api.AnchorKind, side api.Side) error {
	if c.Suggestion != nil && (kind == api.AnchorFile || side != api.SideHead) {
		return invalid("a suggestion replaces lines of the head; put it on some, or write it in the body")
	}
	return nil
}

// completeAnchor fills in the defaults of an anchor, and checks what can be checked without its file.
func completeAnchor(a api.Anchor) (api.Anchor, error) {
	a.EndLine = cmp.Or(a.EndLine, a.Line)
	kind := api.AnchorLines
	if a.Symbol != "" {
		kind = api.AnchorSymbol
	} else if a.EndLine == 0 && a.Line == 0 {
		kind = api.AnchorFile
	}
	switch {
	case a.Path == "":
		return a, invalid("the comment names no file; give a path")
	case kind != api.AnchorFile && (a.Line < 1 || a.EndLine < a.Line):
		return a, invalid("%d-%d is no range of %s; lines count from 1, first to last", a.Line, a.EndLine, a.Path.Quoted())
	case a.Kind != "" && a.Kind != kind:
		return a, invalid("an anchor of kind %.40q does not go with these lines and this symbol; leave the kind out", a.Kind)
	}
	a.Kind = kind
	return a, cmp.Or(checkSide(a.Side), checkSize("symbol", a.Symbol, api.MaxName), checkSize("symbol's kind", a.SymbolKind, api.MaxName))
}

// cut returns at most limit bytes of valid UTF-8.
func cut(s string, limit int) string {
	s = strings.ToValidUTF8(s[:min(len(s), limit+utf8.UTFMax)], "\uFFFD")
	return bounded.Text(s, limit)
}
