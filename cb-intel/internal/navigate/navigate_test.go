package navigate

import "testing"

func TestLabel(t *testing.T) {
	for file, want := range map[string]string{
		"/home/cb/go/pkg/mod/deps.example/!big/uuid@v1.6.0/v4.go":                  "deps.example/Big/uuid@v1.6.0/v4.go",
		"/home/cb/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.27.0/src/fmt/scan.go": "go/fmt/scan.go",
		"/usr/local/go/src/net/http/client.go":                                     "go/net/http/client.go",
		"/workspace/node_modules/.pnpm/x@1/node_modules/@scope/x/index.d.ts":       "@scope/x/index.d.ts",
		"/tools/p/lib/node_modules/pyright/dist/typeshed-fallback/stdlib/os.pyi":   "typeshed/stdlib/os.pyi",
		"/home/cb/.cb/1/venv/lib/python3.13/site-packages/click/core.py":           "click/core.py",
		"/usr/lib/python3.13/json/decoder.py":                                      "python3.13/json/decoder.py",
		"/home/cb/.cargo/registry/src/mirror.example-1/itoa-1.0.1/src/lib.rs":      "itoa-1.0.1/src/lib.rs",
		"/usr/lib/rustlib/src/rust/library/core/src/option.rs":                     "rust/core/src/option.rs",
		"/workspace/built.js": "/workspace/built.js",
	} {
		if got := label(file); got != want {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestPlain(t *testing.T) {
	const markdown = "```go\nfunc F(a [n](b)) \\*\n```\n\n---\n\nSee [`G`](https://docs.example/G), and a\\_b.\n"
	if got, want := plain(markdown), "func F(a [n](b)) \\*\n\nSee `G`, and a_b."; got != want {
		t.Errorf("got %q", got)
	}
}
