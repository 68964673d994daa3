package cli

import (
	"slices"
	"strings"
)

// IsRange reports whether an argument has the form A..B or A...B.
func IsRange(arg string) bool { return strings.Contains(arg, "..") }

// HasRange reports whether args give a leading BASE and HEAD as one range. The count decides, since a revision such as
// ":/fixed..." may hold dots too.
func HasRange(names, args []string) bool {
	return len(names) >= 2 && slices.Equal(names[:2], []string{"BASE", "HEAD"}) && len(args) == len(names)-1 && IsRange(args[0])
}

// RangeHelp is for the help of a program whose commands take BASE and HEAD.
const RangeHelp = `BASE HEAD compares exactly those two commits, as does BASE..HEAD. BASE...HEAD starts from their merge base, as a review
of the branch does.`
