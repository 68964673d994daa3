package settings

import (
	"fmt"
	"regexp"
	"strings"
)

// versionsSection has a key for each project whose toolchain the user chooses. The keys are ids, such as
// "python:services/billing", and may hold dots.
const versionsSection = "versions"

// VersionKey returns the name of the key that holds the version for a project.
func VersionKey(project string) string { return versionsSection + "." + project }

var (
	projectID   = regexp.MustCompile(`^(go|node|python|rust):.`)
	versionText = regexp.MustCompile(`^(\d{1,3}(\.\d{1,3}){0,2}(rc\d{1,2})?|stable|(beta|nightly)(-\d{4}-\d\d-\d\d)?)$`)
)

// versionKey returns the key with a name, if that is a VersionKey.
func versionKey(name string) (Key, bool) {
	project, ok := strings.CutPrefix(name, versionsSection+".")
	return Key{
		Name: name, Help: "The toolchain version for one project", Kind: Version, Scopes: perRepository,
		store: func(v *Values, text string) {
			if v.Versions == nil {
				v.Versions = map[string]string{}
			}
			v.Versions[project] = text
		},
	}, ok && projectID.MatchString(project)
}

func (k Key) checkVersion(v value) (string, error) {
	text := strings.TrimSpace(v.text)
	if v.float { // 3.10 would be read as 3.1
		return "", fmt.Errorf("%s is a number; put the version in quotes", k.Name)
	}
	if !versionText.MatchString(text) {
		return "", fmt.Errorf("%s cannot be %.60q; give %s", k.Name, v.text, k.Takes())
	}
	return text, nil
}
