package generated

import "code-browser/cb-git/internal/attributes"

const (
	// MaxAttributes is the size in bytes past which a .gitattributes file is ignored, which folds nothing away.
	MaxAttributes = 4 << 20

	attribute = "linguist-generated"
)

// A Verdict is the state of the linguist-generated attribute.
type Verdict int

// The states that an attribute can have.
const (
	Unspecified Verdict = iota
	Yes
	No
)

// Attributes are the lines of one .gitattributes file that bear on linguist-generated.
type Attributes attributes.File

// ParseAttributes reads a .gitattributes file. Macros are not expanded.
func ParseAttributes(content string) Attributes {
	return Attributes(attributes.Parse(content, attribute))
}

// Match returns the verdict of the last line that matches file, a path from the directory that the attributes are in.
func (a Attributes) Match(file string) (verdict Verdict, matched bool) {
	switch value, matched := attributes.File(a).Value(attribute, file); value {
	case attributes.Unspecified:
		return Unspecified, matched
	case attributes.Unset, "false":
		return No, true
	}
	return Yes, true
}
