package match

import (
	"slices"
	"testing"
)

func TestLiteral(t *testing.T) {
	const text = "İ\xff Café café"
	for query, want := range map[string][]int{"café": {4, 10}, "Café": {4}, "CAF": nil, "": nil} {
		if got := slices.Collect(Literal(text, query)); !slices.Equal(got, want) {
			t.Errorf("%q is at %v, want %v", query, got, want)
		}
	}
}

func TestFuzzyPutsTheLikeliestFirst(t *testing.T) {
	names := []string{"client/doc.go", "cmd/list/entry.go", "api/mock_client.go", "api/client_test.go", "api/client.go", "zebra"}
	for query, want := range map[string][]int{
		"client":   {4, 3, 2, 0, 1},
		"test api": {3},
		"mcgo":     {2},
		"":         {0, 1, 2, 3, 4},
	} {
		var got []int
		for _, result := range Fuzzy(query, names, 5) {
			got = append(got, result.Index)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", query, got, want)
		}
	}
}
