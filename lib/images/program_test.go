package images

import "testing"

func TestProgram(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./...":                       "go",
		"  npm install&&npm test":             "npm",
		"cd web && CI=1 X='a b' env npm test": "npm",
		"set -e\nexport A=b; (cargo build)":   "cargo",
		"time ./run.sh|less":                  "./run.sh",
		"cd web":                              "cd",
		"if true; then go test; fi":           "if",
		"":                                    "sh",
	} {
		if got, _ := Program([]string{"sh", "-c", line}); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	if got, _ := Program([]string{"python3", "-c", "import os"}); got != "python3" {
		t.Errorf("got %q", got)
	}
}
