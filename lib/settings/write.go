package settings

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf16"

	"code-browser/lib/atomicfile"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// maxLinks bounds a chain of symlinks, as the kernel does.
const maxLinks = 40

// An Edit sets a key from text such as a Row's Value, or unsets it.
type Edit struct {
	Key   string
	Value string
	Unset bool
}

// Write makes all of the edits in the user's file or none, and returns the new User layer. The scope is User or
// UserRepo. It starts from what the file holds now, and changes only those keys' lines.
func (l Layers) Write(scope Scope, edits ...Edit) (File, error) {
	if scope != User && (scope != UserRepo || l.Location == "") {
		return l.User, wire.Errorf(wire.Invalid, "cb writes only your own settings, for every repository or for one that is named")
	}
	target := followLinks(l.User.Name)
	dir, err := lockDir(filepath.Dir(target))
	if err != nil {
		return l.User, unwritable(target, err)
	}
	defer dir.Close()

	before := Read(l.User.Name)
	if before.fault != nil {
		return l.User, wire.Errorf(wire.Conflict, "nothing was saved: %v", before.fault)
	}
	edited := l
	edited.User = before
	for _, edit := range edits {
		if edited.User, err = edited.edit(scope, edit); err != nil {
			return l.User, err
		}
	}
	if edited.User.raw != before.raw {
		if err := replaceFile(target, edited.User.raw); err != nil {
			return l.User, unwritable(target, err)
		}
	}
	return edited.User, nil
}

// edit returns the user's file with one edit made, having checked that it reads back as that and nothing else.
func (l Layers) edit(scope Scope, edit Edit) (File, error) {
	paths := l.pathsOf(scope, edit.Key)
	present := slices.ContainsFunc(l.User.entries, func(e entry) bool { return slices.Equal(e.path, paths[0]) })
	source, encoding := text.Decode([]byte(l.User.raw))
	want := slices.DeleteFunc(slices.Clone(l.User.entries), func(e entry) bool {
		return slices.ContainsFunc(paths, func(path []string) bool { return slices.Equal(e.path, path) })
	})
	row, err := l.Row(edit.Key)
	switch {
	case edit.Unset && present: // even an unknown key, which is how to be rid of one
		for _, path := range paths {
			source = scan(source).unset(path)
		}
	case edit.Unset || err != nil:
		return l.User, err
	default:
		literal, err := row.accept(scope, edit.Value)
		if err != nil {
			return l.User, err
		}
		for _, path := range paths {
			source = scan(source).set(path, literal)
			want = append(want, entry{path: path, value: Parse("", "v = "+literal).entries[0].value})
		}
	}
	after := Parse(l.User.Name, encode(source, encoding))
	if len(after.raw) > MaxFile {
		return l.User, wire.Errorf(wire.Limit, "nothing was saved: %v", after.fault)
	} else if after.fault != nil || !sameEntries(after.entries, want) {
		return l.User, wire.Errorf(wire.Conflict, "%s cannot be changed without disturbing the rest of %s; edit the file by hand", edit.Key, l.User.Name)
	}
	return after, nil
}

// accept returns text as TOML, if the key may be set to it.
func (row Row) accept(scope Scope, typed string) (literal string, err error) {
	if row.Locked && scope == UserRepo {
		return "", wire.Errorf(wire.Denied, "%s is locked by %s; change it there with a commit", row.Name, row.Place)
	}
	v := value{text: typed}
	if row.Kind == Bindings && strings.TrimSpace(typed) != "," {
		v = value{shape: list, items: splitBindings(typed)}
	}
	if row.Kind == Bindings || row.Kind == List {
		if asTOML := Parse("", "v = "+typed).entries; len(asTOML) == 1 && asTOML[0].shape == list {
			v = asTOML[0].value
		}
	}
	checked, err := row.check(v)
	if err = cmp.Or(row.allows(scope), err); err != nil {
		return "", wire.Errorf(wire.Invalid, "%v", err)
	}
	return row.literal(checked), nil
}

// pathsOf returns where the file has a key, under every spelling of the location, or else where it should go.
func (l Layers) pathsOf(scope Scope, key string) (paths [][]string) {
	name := strings.Split(key, ".")
	if _, ok := versionKey(key); ok {
		name = strings.SplitN(key, ".", 2)
	}
	var table []string
	if scope == UserRepo {
		table = []string{reposTable, l.Location}
	}
	here := locationMatcher(l.Location)
	for _, e := range l.User.entries {
		own := e.path
		if scope == UserRepo {
			if len(own) < 3 || own[0] != reposTable || !here(own[1]) {
				continue
			}
			table, own = own[:2], own[2:]
		}
		if strings.Join(own, ".") == key {
			paths = append(paths, e.path)
		}
	}
	if paths == nil {
		return [][]string{slices.Concat(table, name)}
	}
	return paths
}

func sameEntries(a, b []entry) bool {
	byPath := func(x, y entry) int { return slices.Compare(x.path, y.path) }
	return slices.EqualFunc(slices.SortedFunc(slices.Values(a), byPath), slices.SortedFunc(slices.Values(b), byPath), entry.equal)
}

// encode undoes text.Decode. Latin-1 that has gained a character from outside it becomes UTF-8.
func encode(source string, encoding text.Encoding) string {
	var raw []byte
	switch {
	case encoding == text.UTF8BOM:
		return "\uFEFF" + source
	case encoding.IsUTF16():
		var order binary.AppendByteOrder = binary.LittleEndian
		if encoding == text.UTF16BE {
			order = binary.BigEndian
		}
		for _, unit := range utf16.Encode([]rune("\uFEFF" + source)) {
			raw = order.AppendUint16(raw, unit)
		}
	case encoding == text.Latin1 && !strings.ContainsFunc(source, func(r rune) bool { return r > unicode.MaxLatin1 }):
		for _, r := range source {
			raw = append(raw, byte(r))
		}
	default:
		return source
	}
	return string(raw)
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// lockDir keeps out cb's other writers until the result is closed. The file itself cannot hold the lock, because each
// write replaces it.
func lockDir(path string) (*os.File, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(path)
	if err == nil {
		_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) // some network file systems have no such locks
	}
	return dir, err
}

func replaceFile(path, content string) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode(); !mode.IsRegular() || mode&0o200 == 0 { // a rename would take no notice
			return errors.New("it is read-only")
		}
	}
	return atomicfile.Replace(path, func(draft *os.File) error {
		_, err := draft.WriteString(content)
		return cmp.Or(err, draft.Chmod(mode), draft.Sync())
	})
}

func unwritable(path string, err error) error {
	return wire.Errorf(wire.Denied, "cannot write %s: %v; check its permissions and the free space", path, err)
}
