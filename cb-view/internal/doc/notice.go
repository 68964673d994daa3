package doc

import (
	"fmt"

	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// MaxLine is the length in bytes of the longest line that a window shows. Minified bundles stay well under it.
const MaxLine = 16 << 20

// A Notice says why a file's content is not shown.
type Notice struct {
	Title, Detail string
	// Offer, if set, says what the user gets by insisting.
	Offer string
	// Overridable marks a matter of taste, as opposed to a failure or a limit.
	Overridable bool
	// Binary is set if that is the reason.
	Binary bool
}

// Withheld returns a document that shows only a notice.
func Withheld(file api.File, notice *Notice) *Doc {
	return &Doc{File: file, Notice: notice, Labels: fileLabels(file)}
}

// Failed returns a document that says why a file could not be read.
func Failed(file api.File, err error) *Doc {
	return Withheld(file, &Notice{Title: "This file cannot be read", Detail: err.Error(), Offer: "try again"})
}

// FileNotice returns the reason not to read a file at all, if there is one. Insisting overrides a matter of taste.
func FileNotice(file api.File, insist bool) *Notice {
	switch {
	case max(file.OldSize, file.NewSize) > api.MaxBlob:
		return &Notice{
			Title:  "Too large to show",
			Detail: fmt.Sprintf("%s; the limit is %s. cb-git show prints a file of any size.", sizes(file), phrase.Size(api.MaxBlob)),
		}
	case file.Generated && file.Status != api.Unchanged && !insist:
		return &Notice{Title: "Generated file, folded", Detail: sizes(file), Offer: "show it", Overridable: true}
	}
	return nil
}

// ContentNotice is FileNotice for what only the content can tell.
func ContentNotice(file api.File, content [2]Content, insist bool) *Notice {
	if (content[Head].Encoding == text.Binary || content[Base].Encoding == text.Binary) && !insist {
		return &Notice{Title: "Binary file", Detail: sizes(file), Offer: "show it as text", Overridable: true, Binary: true}
	}
	for _, c := range content {
		for n := 1; n <= c.Lines.Len() && len(c.Lines.String()) > MaxLine; n++ {
			if line, _ := c.Lines.Line(n); len(line) > MaxLine {
				return &Notice{
					Title: "A line is too long to show",
					Detail: fmt.Sprintf("Line %d is %s; the limit is %s. cb-git show prints any file.",
						n, phrase.Against(int64(len(line)), MaxLine), phrase.Size(MaxLine)),
				}
			}
		}
	}
	return nil
}

func sizes(file api.File) string {
	size := func(bytes int64) string { return phrase.Against(bytes, api.MaxBlob) }
	switch {
	case file.OldSize < 0 || file.NewSize < 0:
		return "not in this partial clone"
	case file.Status == api.Deleted:
		return size(file.OldSize)
	case file.Status == api.Added || file.OldBlob == file.NewBlob:
		return size(file.NewSize)
	}
	return size(file.OldSize) + " → " + size(file.NewSize)
}
