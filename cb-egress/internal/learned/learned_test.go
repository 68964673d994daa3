package learned

import (
	"fmt"
	"os"
	"testing"

	"code-browser/lib/egress"
)

func TestOnlyWholeLinesCount(t *testing.T) {
	f := In(t.TempDir())
	if err := f.Add(Host{"npm", egress.Rule{Host: "js.test", Port: 8443}}); err != nil {
		t.Fatal(err)
	}
	first, _ := os.ReadFile(string(f))
	if err := os.WriteFile(string(f), append(first, "# a.test\n\npip  Py.test\r\ngo *\ngo cut.te"...), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(f.Read()); got != "[{npm js.test:8443} {pip py.test}]" {
		t.Errorf("got %s", got)
	}
}
