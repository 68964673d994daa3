package toolbox

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// debianPins has a line for each package of Debian's rust-analyzer: its architecture, its SHA-256, its archive, a time at
// which that held it, and its path there. pin.sh writes it.
//
//go:embed debian.txt
var debianPins string

var debianArchive = regexp.MustCompile(`\bhttps?://\S+/debian(-security)?\b/?`)

// debianMirrors returns the archives of Debian that the sources of an apt name, without their credentials.
func debianMirrors(aptDir string) (mirrors []string) {
	files, _ := filepath.Glob(filepath.Join(aptDir, "sources.list.d", "*"))
	for _, file := range append(files, filepath.Join(aptDir, "sources.list")) {
		content, _ := os.ReadFile(file)
		for line := range strings.Lines(string(content)) {
			line, _, _ = strings.Cut(line, "#")
			for word := range strings.FieldsSeq(line) {
				mirror := userInfo.ReplaceAllString(strings.TrimSuffix(word, "/"), "://")
				if debianArchive.FindString(word) == word && !slices.Contains(mirrors, mirror) {
					mirrors = append(mirrors, mirror)
				}
			}
		}
	}
	return mirrors
}
