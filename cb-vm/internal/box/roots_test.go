package box

import (
	"testing"

	"code-browser/lib/authority"
)

func TestRootsAreAlikeIfTheyVouchForTheSame(t *testing.T) {
	root := func(dir string, hosts ...string) string {
		text, err := authority.New(func() (string, error) { return dir, nil }).Root(hosts)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	one, other := t.TempDir(), t.TempDir()
	want := vouchedFor([]byte(root(one, "a.test")))
	for roots, alike := range map[string]bool{
		root(one, "a.test"): true, root(one, "a.test", "b.test"): false, root(other, "a.test"): false,
		root(one, "a.test") + root(other, "b.test"): false, "": false,
	} {
		if got := vouchedFor([]byte(roots)); (got == want) != alike {
			t.Errorf("got %s beside %s", got, want)
		}
	}
}
