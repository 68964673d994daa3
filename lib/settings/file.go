package settings

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/BurntSushi/toml"

	"code-browser/lib/text"
)

const (
	// MaxFile bounds a settings file, in bytes.
	MaxFile = 256 << 10
	// maxDepth bounds the brackets and dots of one statement. The parser takes quadratic memory in them.
	maxDepth = 32
)

// A File is a settings file at one moment. The zero value sets nothing.
type File struct {
	// Name is the path of the user's file, or BRANCH:PATH of a repository's.
	Name string

	raw     string
	entries []entry
	// fault says why raw cannot be used. Then entries are those of the last good version, unless blind is set.
	fault *Problem
	blind bool
}

// An entry is one value in a file.
type entry struct {
	path []string
	line int
	value
}

// A value is what a file or a person gave, before a key has checked it.
type value struct {
	shape shape
	text  string
	items []string // of a list
	float bool
}

type shape int

const (
	scalar shape = iota
	list
	other // a date, or a list of more than scalars
)

// Err returns the Problem that keeps the whole file from being read, if there is one.
func (f File) Err() error {
	if f.fault == nil {
		return nil
	}
	return *f.fault
}

// Read reads the user's file. One that is absent sets nothing, and one that cannot be used is among the problems that
// Resolve reports.
func Read(path string) File { return versionAt(path).parse(path) }

func readBounded(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a FIFO would wait
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var raw []byte
	if err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil && !info.Mode().IsRegular() && info.Mode()&fs.ModeCharDevice == 0 {
			return "", errors.New("this is not a regular file; move it away")
		}
		raw, err = io.ReadAll(io.LimitReader(file, MaxFile+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("the file cannot be read: %w; check its path and permissions", failure.Err)
	}
	return string(raw), err
}

func faulty(name string, line int, message string) File {
	return File{Name: name, fault: &Problem{Place: Place{name, line}, Message: message}, blind: true}
}

// Parse reads the content of a settings file, in any encoding that package text knows.
func Parse(name, raw string) File {
	f := File{Name: name}
	if len(raw) > MaxFile {
		f = faulty(name, 0, tooLarge())
	} else if raw != "" {
		f = parseText(name, raw)
	}
	f.raw = raw
	return f
}

// TooDeep reports whether TOML source is nested so deeply that it must be kept from the parser.
func TooDeep(source string) bool { return scan(source).tooDeep > 0 }

func tooLarge() string {
	return fmt.Sprintf("the file is over the limit of %d KiB; shorten it", MaxFile>>10)
}

func parseText(name, raw string) File {
	source, encoding := text.Decode([]byte(raw))
	if encoding == text.Binary {
		return faulty(name, 1, "the file holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
	}
	doc := scan(source)
	if doc.tooDeep > 0 {
		return faulty(name, doc.tooDeep, fmt.Sprintf("this is nested over %d deep, which is the limit; flatten it", maxDepth))
	}
	var tables map[string]any
	if _, err := toml.Decode(source, &tables); err != nil {
		failure, _ := errors.AsType[toml.ParseError](err)
		line := 1 + strings.Count(source[:min(max(failure.Position.Start, 0), len(source))], "\n")
		return faulty(name, line, fmt.Sprintf("%.200s; %s", failure.Message, advise(source, line)))
	}
	f := File{Name: name}
	for _, s := range doc.statements {
		if found, ok := find(tables, s.path); ok && s.kind == assignment {
			f.entries = append(f.entries, entry{s.path, s.line, valueOf(found)})
		} else if ok && s.kind == arrayHeader {
			f.entries = append(f.entries, entry{s.path, s.line, value{shape: other, text: "[[…]]"}})
		}
	}
	return f
}

// advise names the usual slips, whose messages from the parser do not.
func advise(source string, line int) string {
	at := strings.TrimSpace(strings.Split(source, "\n")[line-1])
	_, typed, assigns := strings.Cut(at, "=")
	typed, _, _ = strings.Cut(typed, "#")
	switch word := strings.ToLower(strings.TrimSpace(typed)); {
	case strings.Contains(at, "\r"):
		return "save the file with LF or CRLF line endings"
	case strings.ContainsAny(at, "“”‘’"):
		return "use straight quotes"
	case strings.ContainsAny(at, "\u00a0\u200b\ufeff"):
		return "retype the line, which holds an invisible character"
	case strings.HasPrefix(at, ";") || strings.HasPrefix(at, "//"):
		return "start a comment with #"
	case (word == "true" || word == "false") && word != strings.TrimSpace(typed):
		return "write " + word + " in lower case"
	case assigns && word != "" && word != "true" && word != "false" && !strings.ContainsAny(word[:1], `"'[{0123456789`):
		return "put the value in quotes"
	}
	return "correct the line"
}

// find follows a path through decoded tables.
func find(tables map[string]any, path []string) (found any, ok bool) {
	for _, name := range path {
		if found, ok = tables[name]; !ok {
			return nil, false
		}
		tables, _ = found.(map[string]any)
	}
	return found, ok
}

func valueOf(decoded any) value {
	switch decoded := decoded.(type) {
	case string, bool, int64:
		return value{text: fmt.Sprint(decoded)}
	case float64:
		return value{text: strconv.FormatFloat(decoded, 'g', -1, 64), float: true}
	case []any:
		v := value{shape: list}
		for _, item := range decoded {
			one := valueOf(item)
			if v.items = append(v.items, one.text); one.shape != scalar {
				v.shape = other
			}
		}
		v.text = "[" + strings.Join(v.items, ", ") + "]"
		return v
	}
	return value{shape: other, text: fmt.Sprint(decoded)}
}

func (e entry) equal(o entry) bool {
	return slices.Equal(e.path, o.path) && e.shape == o.shape && e.text == o.text && slices.Equal(e.items, o.items)
}

// after returns f with the values of an earlier version if f cannot be used.
func (f File) after(earlier File) File {
	if f.fault != nil {
		f.entries, f.blind = earlier.entries, earlier.blind
	}
	return f
}
