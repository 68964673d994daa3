package doc

import (
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/text"
)

const lfsPointer = "version https://git-lfs.github.com/spec/"

var kinds = map[api.Mode]string{
	api.ModeFile: "file", api.ModeExecutable: "executable", api.ModeSymlink: "symlink", api.ModeSubmodule: "submodule",
}

// Decode reads a blob as one side of a document. Nothing may change the blob afterwards.
func Decode(blob []byte) Content {
	s, encoding := text.Adopt(blob)
	if s == "" && encoding == text.UTF8BOM {
		s = string(blob) // git counts a lone byte order mark as a line
	}
	c := Content{Lines: text.Split(s), Encoding: encoding}
	lines, crlf := strings.Count(s, "\n"), strings.Count(s, "\r\n")
	switch {
	case 2*crlf > lines:
		c.ending = "\r\n"
	case lines > 0:
		c.ending = "\n"
	}
	c.mixed = crlf > 0 && crlf < lines
	return c
}

// Undecoded takes a blob's bytes as they are, as for a binary file.
func Undecoded(blob []byte) Content {
	return Content{Lines: text.Split(string(blob)), Encoding: text.Binary}
}

// IsText reports whether a side is a file's text, as opposed to a link's target or nothing at all.
func (d *Doc) IsText(side Side) bool {
	mode := d.NewMode
	if side == Base {
		mode = d.OldMode
	}
	return (mode == api.ModeFile || mode == api.ModeExecutable) && d.Sides[side].Encoding != text.Binary
}

// HasLines reports whether the lines shown of a side are ones that a thread can be on.
func (d *Doc) HasLines(side Side) bool {
	return d.Sides[side].Encoding != text.Binary && d.NewMode != api.ModeSubmodule && d.OldMode != api.ModeSubmodule
}

// fileLabels says what can be told without the content.
func fileLabels(f api.File) (labels []string) {
	mode := f.NewMode
	switch f.Status {
	case api.Added:
		labels = append(labels, "new")
	case api.Deleted:
		labels, mode = append(labels, "deleted"), f.OldMode
	case api.Renamed:
		labels = append(labels, "renamed from "+string(f.OldPath))
	}
	switch {
	case f.Status == api.TypeChanged:
		labels = append(labels, kinds[f.OldMode]+" → "+kinds[f.NewMode])
	case f.OldMode != "" && f.NewMode != "" && f.OldMode != f.NewMode:
		labels = append(labels, "mode "+string(f.OldMode)+" → "+string(f.NewMode))
	case mode == api.ModeSymlink, mode == api.ModeSubmodule, mode == api.ModeExecutable && f.Status == api.Added:
		labels = append(labels, kinds[mode])
	}
	if f.Status == api.Renamed && f.OldBlob == f.NewBlob {
		labels = append(labels, "same content")
	}
	if f.MaybeRenamed {
		labels = append(labels, "not checked for a rename")
	}
	if f.Generated {
		labels = append(labels, "generated")
	}
	return labels
}

func (d *Doc) contentLabels() (labels []string) {
	shown := d.Shown()
	now, was := d.Sides[shown], d.Sides[Base]
	if now.Encoding == text.Binary || was.Encoding == text.Binary {
		labels = append(labels, "binary")
	}
	if !d.IsText(shown) {
		return labels
	}
	if !d.IsText(Base) || d.Len(Base) == 0 || d.Len(shown) == 0 {
		was = now
	}
	for _, fact := range []struct{ topic, was, now, usual string }{
		{"encoding ", string(was.Encoding), string(now.Encoding), string(text.UTF8)},
		{"line endings ", was.endings(now), now.endings(was), "LF"},
	} {
		if fact.was != fact.now {
			labels = append(labels, fact.topic+fact.was+" → "+fact.now)
		} else if fact.now != fact.usual {
			labels = append(labels, fact.now)
		}
	}
	switch {
	case now.Lines.Len() == 0:
		labels = append(labels, "empty")
	case was.hasFinalNewline() && !now.hasFinalNewline():
		labels = append(labels, "final newline removed")
	case !was.hasFinalNewline() && now.hasFinalNewline():
		labels = append(labels, "final newline added")
	}
	if strings.HasPrefix(now.Lines.String(), lfsPointer) || strings.HasPrefix(was.Lines.String(), lfsPointer) {
		labels = append(labels, "Git LFS pointer")
	}
	return labels
}

// endings names the content's line endings. Content that has none counts as having the other side's.
func (c Content) endings(other Content) string {
	if c.ending == "" {
		c = other
	}
	switch {
	case c.mixed:
		return "mixed LF and CRLF"
	case c.ending == "\r\n":
		return "CRLF"
	}
	return "LF"
}

func (c Content) hasFinalNewline() bool { return strings.HasSuffix(c.Lines.String(), "\n") }
