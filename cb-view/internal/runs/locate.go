package runs

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-view/internal/changeset"
	"code-browser/lib/api"
)

// A Mention is a place that a line of output names.
type Mention struct {
	// Start and End are offsets in that line.
	Start, End int
	// Paths holds each file that the name could mean.
	Paths        []api.Path
	Line, Column int
}

// An Index finds the files that names stand for. Only a file of the subject is ever found, whatever a command prints.
type Index struct {
	Files  *changeset.Set
	byName map[string][]api.Path
}

// NewIndex returns the index of some files.
func NewIndex(files *changeset.Set) *Index {
	x := &Index{Files: files, byName: make(map[string][]api.Path, len(files.Files))}
	for _, file := range files.Files {
		if file.Status() != api.Deleted {
			x.byName[file.Name] = append(x.byName[file.Name], file.Path)
		}
	}
	return x
}

// Mentions finds PATH:LINE[:COLUMN], PATH(LINE[,COLUMN]) and Python's "PATH", line LINE.
func (x *Index) Mentions(text string) (found []Mention) {
	for at := 0; at < len(text); at++ {
		m, name := Mention{End: at}, ""
		switch floor := lastEnd(found); text[at] {
		case ':', '(':
			if m.Line, m.End = number(text, at, text[at:at+1]); m.Line == 0 {
				continue
			}
			if text[at] == ':' {
				m.Column, m.End = number(text, m.End, ":")
			} else if m.Column, m.End = number(text, m.End, ","); strings.HasPrefix(text[m.End:], ")") {
				m.End++
			}
			m.Start = floor + strings.LastIndexAny(text[floor:at], " \"'`(<=,:") + 1
			name = text[m.Start:at]
		case '"':
			if m.Line, m.End = number(text, at, `", line `); m.Line == 0 {
				continue
			}
			m.Start = floor + strings.LastIndexByte(text[floor:at], '"') + 1
			name = text[m.Start:at]
		default:
			continue
		}
		if m.Paths = x.resolve(name); len(m.Paths) > 0 {
			found, at = append(found, m), m.End-1
		}
	}
	return found
}

func lastEnd(found []Mention) int {
	if len(found) == 0 {
		return 0
	}
	return found[len(found)-1].End
}

// number reads a lead and some digits at an offset, and returns their value and their end, or else 0 and the offset.
func number(text string, at int, lead string) (n, end int) {
	rest, led := strings.CutPrefix(text[at:], lead)
	if !led {
		return 0, at
	}
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	if len(digits) == 0 || len(digits) > 9 {
		return 0, at
	}
	n, _ = strconv.Atoi(digits)
	return n, at + len(lead) + len(digits)
}

// resolve takes a relative name for the end of a path, since the command may have printed it in any folder.
func (x *Index) resolve(name string) []api.Path {
	candidates := x.byName[path.Base(name)]
	name, rooted := strings.CutPrefix(path.Clean(name), api.SandboxWorkspace+"/")
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	if slices.Contains(candidates, api.Path(name)) && (rooted || strings.Contains(name, "/")) {
		return []api.Path{api.Path(name)}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(p api.Path) bool {
		return string(p) != name && (rooted || !strings.HasSuffix(string(p), "/"+name))
	})
}

// Narrow returns those of a mention's paths that lie in the package that go test reports after line i. It names a
// test's file without its folder.
func Narrow(paths []api.Path, output Output, i int) []api.Path {
	const reach = 2000 // lines
	for end := min(output.Len(), i+reach); len(paths) > 1 && i < end; i++ {
		line := output.Line(i)
		if !strings.HasPrefix(line, "FAIL ") && !strings.HasPrefix(line, "ok ") {
			continue
		}
		words := append(strings.Fields(line), "")
		best, longest := paths, -1
		for _, p := range paths {
			if dir := path.Dir("/" + string(p)); len(dir) > longest && (dir == "/" || strings.HasSuffix(words[1], dir)) {
				best, longest = []api.Path{p}, len(dir)
			}
		}
		return best
	}
	return paths
}
