package remote

import (
	"slices"
	"strings"
)

const (
	markerStart = "<!-- cb:"
	markerEnd   = " -->"
)

// A Mark names one local item, and what it said when it was sent.
type Mark struct {
	Key    string `json:"key"`
	Digest string `json:"digest"`
}

func (m Mark) String() string { return m.Key + "~" + m.Digest }

// A Marker is the hidden last line of everything that cb sends. It lists the items that the text holds.
type Marker []Mark

// On returns a body with the marker after it. The body must leave no fence or tag open.
func (m Marker) On(body string) string {
	words := make([]string, len(m))
	for i, mark := range m {
		words[i] = mark.String()
	}
	return strings.TrimLeft(body+"\n\n", "\n") + markerStart + strings.Join(words, " ") + markerEnd
}

// CutMarker undoes On. Only the last marker counts, since one in an excerpt or a log comes before cb's own. Text may
// follow it, from an edit on the forge.
func CutMarker(body string) (string, Marker) {
	lines := strings.Split(body, "\n")
	for i, line := range slices.Backward(lines) {
		if marker := parseMarker(strings.TrimSpace(line)); marker != nil {
			return strings.TrimRight(strings.Join(slices.Delete(lines, i, i+1), "\n"), "\r\n"), marker
		}
	}
	return body, nil
}

func parseMarker(line string) (marker Marker) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	line, starts := strings.CutPrefix(line, markerStart)
	line, ends := strings.CutSuffix(line, markerEnd)
	if !starts || !ends {
		return nil
	}
	for word := range strings.FieldsSeq(line) {
		key, digest, ok := strings.Cut(word, "~")
		if !ok || strings.Trim(key+digest, alphabet) != "" {
			return nil
		}
		marker = append(marker, Mark{key, digest})
	}
	return marker
}

// Vouched returns the marker of a comment of the user's. Anybody can copy one into a comment of their own.
func (c Comment) Vouched() Marker {
	if !c.Mine {
		return nil
	}
	return c.Marker
}

// Published yields the user's submitted reviews, and their comments. A comment's own state is no guide, since those of
// a review that was discarded linger.
func (s Snapshot) Published(yield func(Comment) bool) {
	submitted := map[string]bool{}
	for _, review := range s.Reviews {
		if submitted[review.Ref] = !review.Pending; review.Mine && !review.Pending && !yield(review) {
			return
		}
	}
	for _, t := range s.Threads {
		for _, c := range t.Messages {
			if c.Mine && submitted[c.Review] && !yield(c) {
				return
			}
		}
	}
}
