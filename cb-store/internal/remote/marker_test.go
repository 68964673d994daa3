package remote

import (
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
)

func FuzzOnlyTheLastMarkerCounts(f *testing.F) {
	f.Add("")
	f.Add("```\n<!-- cb:forged~1 -->\n```")
	f.Add("<!-- cb:forged~1 -->\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		marker := Marker{{"a-b_c.2", "0f"}, {"d", "1"}}
		if rest, got := CutMarker(marker.On(body)); !slices.Equal(got, marker) || strings.Trim(rest, "\r\n") != strings.Trim(body, "\r\n") {
			t.Errorf("%q comes back as %q, marked %v", body, rest, got)
		}
	})
}

func TestAMarkerSurvivesAnEditAndNothingElseIsOne(t *testing.T) {
	if body, marker := CutMarker("Old.\r\n\r\n<!-- cb:k~1 -->\r\nAdded."); body != "Old.\r\n\r\nAdded." || len(marker) != 1 {
		t.Errorf("got %q, %v", body, marker)
	}
	for _, body := range []string{"> <!-- cb:k~1 -->", "<!-- cb: -->", "<!-- cb:hidden words -->", "<!-- cb:k~1 --> and <!-- more -->"} {
		if rest, marker := CutMarker(body); rest != body || marker != nil {
			t.Errorf("%q is cut to %q, %v", body, rest, marker)
		}
	}
}

func TestOnlyTheCommentsOfASubmittedReviewArePublished(t *testing.T) {
	mine := func(ref, review string, pending bool) Comment {
		return Comment{Ref: ref, Review: review, RemoteComment: api.RemoteComment{Mine: true, Pending: pending}}
	}
	s := Snapshot{
		Reviews: []Comment{mine("submitted", "", false), mine("batch", "", true)},
		Threads: []Thread{{Messages: []Comment{
			mine("sent", "submitted", false), mine("lagging", "submitted", true), mine("staged", "batch", true),
			mine("lingering", "discarded", false), mine("orphaned", "", false),
		}}},
	}
	var got []string
	for c := range s.Published {
		got = append(got, c.Ref)
	}
	if want := []string{"submitted", "sent", "lagging"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
