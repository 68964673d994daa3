package rank

import (
	"path"
	"slices"
	"strings"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// importOf returns the import that gives the file a name.
func (q Question) importOf(name string) (outline.Import, bool) {
	i := slices.IndexFunc(q.Imports, func(i outline.Import) bool { return name != "" && localName(i) == name })
	if i < 0 {
		return outline.Import{}, false
	}
	return q.Imports[i], true
}

func localName(i outline.Import) string {
	switch {
	case i.Alias != "":
		return i.Alias
	case i.Name != "":
		return i.Name
	}
	name := path.Base(i.Module)
	if version, ok := strings.CutPrefix(name, "v"); ok && strings.Trim(version, "0123456789") == "" {
		name = path.Base(path.Dir(i.Module))
	}
	return name
}

// folderFiles are the files that stand for the folder that they are in, by family of language.
var folderFiles = map[string][]string{"js": {"index"}, "python": {"__init__"}, "rust": {"mod", "lib", "main"}}

// moduleOf returns the path by which a file is imported: its own without the extension, or its folder's.
func moduleOf(file api.Path, language *grammar.Language) string {
	stem := strings.TrimSuffix(string(file), path.Ext(string(file)))
	if language != nil && (language.Family == "go" || slices.Contains(folderFiles[language.Family], path.Base(stem))) {
		return path.Dir(stem)
	}
	return stem
}

var separators = strings.NewReplacer("::", "/", ".", "/", `\`, "/")

// modulePath returns an import's module as a path, and whether that is from the top of the repository.
func (q Question) modulePath(module string) (written string, rooted bool) {
	folder := path.Dir(string(q.Path))
	switch family := q.Language.Family; {
	case family == "go":
		return module, false
	case family == "python" && strings.HasPrefix(module, "."):
		rest := strings.TrimLeft(module, ".")
		return path.Join(folder, strings.Repeat("../", len(module)-len(rest)-1), separators.Replace(rest)), true
	case family == "python" || family == "rust" || family == "java" || family == "csharp" || family == "php":
		written = strings.Trim(separators.Replace(module), "/")
		for _, prefix := range []string{"crate/", "self/", "super/"} {
			written = strings.TrimPrefix(written+"/", prefix)
			written = strings.TrimSuffix(written, "/")
		}
		return written, false
	}
	rooted = strings.HasPrefix(module, ".")
	if module = strings.TrimPrefix(strings.TrimPrefix(module, "@/"), "~/"); rooted {
		module = path.Join(folder, module)
	}
	if grammar.ForName(module) != nil {
		module = moduleOf(api.Path(module), q.Language)
	}
	return strings.TrimSuffix(module, "/index"), rooted
}

// leadsTo reports whether an import may be of a file, or of a name in it. Where the repository's modules are rooted
// is not known, so it is enough that one path ends with the other.
func (q Question) leadsTo(i outline.Import, file api.Path) bool {
	if q.Language == nil {
		return false
	}
	module := moduleOf(file, q.Language)
	written, rooted := q.modulePath(i.Module)
	is := func(written string) bool {
		return written == module || !rooted && written != "" && (endsWith(module, written) || endsWith(written, module))
	}
	if q.Language.Family == "go" {
		// A path that starts with no host is mostly the standard library's, and no folder of that name is meant.
		return endsWith(written, module) || strings.Contains(written, "/") && endsWith(module, written)
	}
	return is(written) || i.Name != "" && is(path.Join(written, i.Name))
}

// mayReexport reports whether a file is somewhere under the package that an import starts with.
func (q Question) mayReexport(i outline.Import, file api.Path) bool {
	first := firstWord(i.Module)
	return first == "crate" || first == "super" || slices.Contains(strings.Split(string(file), "/"), first)
}

func endsWith(long, short string) bool {
	rest, ok := strings.CutSuffix(long, short)
	return ok && (rest == "" || strings.HasSuffix(rest, "/"))
}

func sharedFolders(a, b api.Path) (count int) {
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			count++
		}
	}
	return count
}

func isTest(file api.Path) bool {
	name := "/" + string(file)
	return slices.ContainsFunc([]string{"_test.", ".test.", ".spec.", "_spec.", "/test_", "/test/", "/tests/", "/__tests__/", "/testdata/"},
		func(sign string) bool { return strings.Contains(name, sign) })
}
