package token

import (
	"encoding/base64"
	"strings"
)

// minScrubbed is the length of the shortest token that is looked for. A shorter one is a word, and no secret.
const minScrubbed = 8

// Scrubber returns what replaces a token in text: as it is, and wherever it falls in some base64.
func Scrubber(token string) *strings.Replacer {
	const stars = "***"
	if len(token) < minScrubbed {
		return strings.NewReplacer()
	}
	pairs := []string{token, stars}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for skip := range 3 {
			// Only whole groups of three bytes come out the same whatever is around them.
			groups := token[skip:]
			pairs = append(pairs, encoding.EncodeToString([]byte(groups[:len(groups)/3*3])), stars)
		}
	}
	return strings.NewReplacer(pairs...)
}
