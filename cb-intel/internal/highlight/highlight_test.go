package highlight

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/chroma/v2"

	"code-browser/cb-intel/internal/language"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// A rig is a Highlighter whose blobs are their own ids, and whose time limits no busy machine reaches.
type rig struct {
	*Highlighter
	t       *testing.T
	fetches atomic.Int32
}

func noParser(context.Context, api.Path, text.Lines) [][]api.Span { return nil }

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	r.Highlighter = New(func(_ context.Context, p api.BlobParams) ([]byte, error) {
		r.fetches.Add(1)
		return []byte(p.Blob), nil
	}, noParser, func(language string) { t.Errorf("the %s lexer ran away", language) })
	r.limits = timeLimits{guess: time.Minute, exact: time.Hour, headStart: time.Hour, stuck: time.Minute}
	return r
}

func request(path, content string, first, last int) api.HighlightParams {
	return api.HighlightParams{BlobParams: api.BlobParams{Blob: content}, Path: api.Path(path), Line: first, EndLine: last}
}

func (r *rig) items(params api.HighlightParams) (items []api.Highlight) {
	r.t.Helper()
	if _, err := r.Highlight(r.t.Context(), params, func(item api.Highlight) error { items = append(items, item); return nil }); err != nil {
		r.t.Error(err)
	}
	return items
}

// exactLines returns how far the exact pass of the latest file has come.
func (r *rig) exactLines() int {
	rows, _ := r.cache.entries[len(r.cache.entries)-1].file.progress()
	return len(rows)
}

var classNames = strings.Fields("plain kw type fn str esc num const cmt op builtin attr tag head emph strong ins del")

// marked writes an item's lines with each span as ‹class text›.
func marked(content string, item api.Highlight) string {
	decoded, _ := text.Decode([]byte(content))
	lines := text.Split(decoded)
	var rows []string
	for i, spans := range item.Lines {
		line, _ := lines.Line(item.Line + i)
		for _, s := range slices.Backward(spans) {
			line = fmt.Sprintf("%s‹%s %s›%s", line[:s.Start()], classNames[s.Class()], line[s.Start():s.End()], line[s.End():])
		}
		rows = append(rows, line)
	}
	return strings.Join(rows, "\n")
}

func TestColours(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{"a.go", "//note\nfunc f(a int) { g(nil, `x`) }", "‹cmt //note›\n‹kw func› ‹fn f›(a ‹type int›) { ‹fn g›(‹const nil›, ‹str `x`›) }"},
		{"go.mod", "require x.y/v2 v2.0.1 // why", "‹kw require› x.y/v2 ‹num v2.0.1› ‹cmt // why›"},
		{"a.py", "@d\ndef f(): return os.sep", "‹attr @d›\n‹kw def› ‹fn f›(): ‹kw return› os.sep"},
		{"a.rs", "/// doc\nlet a = &b;", "‹cmt /// doc›\n‹kw let› a ‹op =› ‹op &›b;"},
		{"a.ts", "f<A>(b)\nif (i<n) return", "f‹op <›A‹op >›(b)\n‹kw if› (i‹op <›n) ‹kw return›"},
		{"a.tsx", "f<A>(<B c='d'/>)", "f‹op <›A‹op >›(<‹tag B› ‹attr c›‹op =›‹str 'd'›/>)"},
		{"A.java", "return a.b;", "‹kw return› a.b;"},
		{"a.php", "<b><?php echo $a ?></b>", "<‹tag b›>‹attr <?php› ‹kw echo› $a ‹attr ?>›</‹tag b›>"},
		{"a.toml", "key = true", "‹tag key› = ‹const true›"},
		{"a.md", "# Title\n```go\nvar a\n```", "‹head # Title›\n‹str ```go›\n‹kw var› a\n‹str ```›"},
		{"script", "#!/bin/sh\nexit 1", "‹attr #!/bin/sh›\n‹builtin exit› ‹num 1›"},

		{"crlf.go", "/* a\r\nb */ var\r\n// c\r\n", "‹cmt /* a›\n‹cmt b */› ‹kw var›\n‹cmt // c›"},
		{"cr.go", "var\rvar\r\r\nvar\r", "‹kw var›\r‹kw var›\r\n‹kw var›\r"},
		{"stray.go", "\"é\xff\xe2\x82\" var", "‹str \"é\xff\xe2\x82\"› ‹kw var›"},
		{"latin1.go", "\"\xe9\" var", "‹str \"é\"› ‹kw var›"},
		{"bom.go", "\ufeffvar", "‹kw var›"},
		{"utf16.go", "\xff\xfeg\x00o\x00\n\x001\x00", "‹kw go›\n‹num 1›"},
	} {
		items := newRig(t).items(request(c.path, c.content, 0, 0))
		if len(items) != 1 {
			t.Errorf("%s: %d items", c.path, len(items))
		} else if got := marked(c.content, items[0]); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.path, got, c.want)
		}
	}
}

func TestNothingToColour(t *testing.T) {
	for _, params := range []api.HighlightParams{
		request("a.txt", "var", 0, 0), request("a.go", "var\x00", 0, 0), request("a.go", "", 0, 0), request("a.go", "var\n", 2, 9),
	} {
		if items := newRig(t).items(params); items != nil {
			t.Errorf("%+v gives %v", params, items)
		}
	}
}

func TestBadRanges(t *testing.T) {
	for _, lines := range [][2]int{{-1, 0}, {0, -1}, {5, 4}} {
		if _, err := newRig(t).Highlight(t.Context(), request("a.go", "", lines[0], lines[1]), nil); wire.CodeOf(err) != wire.Invalid {
			t.Errorf("lines %v: %v", lines, err)
		}
	}
}

func TestLongLineStaysPlain(t *testing.T) {
	items := newRig(t).items(request("a.js", "var a\n"+strings.Repeat("var b=/(;", 1<<17)+"\nvar c", 0, 0))
	keyword := []api.Span{api.NewSpan(0, 3, api.ClassKeyword)}
	if len(items) != 1 || !slices.EqualFunc(items[0].Lines, [][]api.Span{keyword, {}, keyword}, slices.Equal) {
		t.Errorf("got %v", items)
	}
}

func TestFarLineIsAnsweredWithoutTheExactPass(t *testing.T) {
	for _, c := range []struct{ path, head, body, want string }{
		{"a.go", "package a\n\n", "/*\nvar a\n*/\n\n", "‹cmt var a›"},
		{"a.json", "{\n\n", "\"a\": [\n1, \"b\"],\n\n\n", "‹num 1›, ‹str \"b\"›],"},
		{"a.json", "{\n\n", "\n\"a\": 1,\n\n\n", "‹tag \"a\"›: ‹num 1›,"},
		{"a.php", "<?php\n\n", "\necho 1;\n\n\n", "‹kw echo› ‹num 1›;"},
	} {
		r, content, enough := newRig(t), c.head+strings.Repeat(c.body, 25_000), errors.New("enough")
		_, err := r.Highlight(t.Context(), request(c.path, content, 90_000, 90_000), func(item api.Highlight) error {
			if got := marked(content, item); got != c.want || r.exactLines() != 0 {
				t.Errorf("%s: %q after %d exact lines, want %q", c.path, got, r.exactLines(), c.want)
			}
			return enough
		})
		if !errors.Is(err, enough) {
			t.Errorf("%s: %v", c.path, err)
		}
	}
}

// inComment has a comment from line 1 to line 3002 that looks like code, and then as much real code.
var inComment = "/*\n" + strings.Repeat("let name\n", 3000) + "*/\n" + strings.Repeat("let name\n", 3000)

func TestOnlyWrongGuessesAreCorrected(t *testing.T) {
	r := newRig(t)
	for _, step := range []struct {
		line int
		want []string
	}{
		{2500, []string{"‹kw let› name", "‹cmt let name›"}},
		{2500, []string{"‹cmt let name›"}},
		{5500, []string{"‹kw let› name"}},
	} {
		var got []string
		for _, item := range r.items(request("a.rs", inComment, step.line, step.line)) {
			got = append(got, marked(inComment, item))
		}
		if !slices.Equal(got, step.want) {
			t.Errorf("line %d: %q, want %q", step.line, got, step.want)
		}
	}
	if lines := r.exactLines(); lines != 5500 {
		t.Errorf("the exact pass ran to line %d", lines)
	}
}

func TestCancelledPassResumes(t *testing.T) {
	r := newRig(t)
	r.items(request("a.rs", inComment, 1, 3010))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := r.Highlight(ctx, request("a.rs", inComment, 6000, 0), func(api.Highlight) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) || r.exactLines() != 3010 {
		t.Errorf("%v, with %d exact lines", err, r.exactLines())
	}
	if r.items(request("a.rs", inComment, 6000, 0)); r.exactLines() != 6002 || r.fetches.Load() != 1 {
		t.Errorf("%d exact lines after %d fetches", r.exactLines(), r.fetches.Load())
	}
}

func TestConcurrentBlocksAgreeWithOneCall(t *testing.T) {
	whole, r := newRig(t).items(request("a.rs", inComment, 0, 0)), newRig(t)
	var calls sync.WaitGroup
	for _, want := range slices.Backward(whole) {
		calls.Go(func() {
			items := r.items(request("b.rs", inComment, want.Line, want.Line+blockLines-1))
			if !slices.EqualFunc(items[len(items)-1].Lines, want.Lines, slices.Equal) {
				t.Errorf("the block at line %d ends up different", want.Line)
			}
		})
	}
	calls.Wait()
	if len(whole) != 24 || r.fetches.Load() != 1 {
		t.Errorf("%d blocks, %d fetches", len(whole), r.fetches.Load())
	}
}

func TestGuessesStandPastTheLimits(t *testing.T) {
	slow := newRig(t)
	slow.limits.headStart = 0
	for content, r := range map[string]*rig{
		strings.Repeat("var name\n", 6000):       slow,
		strings.Repeat("var name\n", maxExact/8): newRig(t),
	} {
		items := r.items(request("a.go", content, 5000, 5000))
		if len(items) != 1 || marked(content, items[0]) != "‹kw var› name" || r.exactLines() >= 5000 {
			t.Errorf("%d bytes: %v, with %d exact lines", len(content), items, r.exactLines())
		}
	}
}

func TestCacheIsBoundedAndKeepsTheLatest(t *testing.T) {
	r := newRig(t)
	colour := func(n int) { r.items(request("go.mod", fmt.Sprint("go ", n), 0, 0)) }
	const files = 2 * cacheBudget / minWeight
	for n := range files {
		colour(n)
		colour(0)
	}
	if kept := len(r.cache.entries); kept != cacheBudget/minWeight || r.fetches.Load() != files {
		t.Errorf("%d files kept, %d fetches", kept, r.fetches.Load())
	}
}

func TestOnlyTheSizeLimitIsRememberedAsAFailure(t *testing.T) {
	answers := []wire.Code{wire.Unavailable, wire.Limit}
	h := New(func(context.Context, api.BlobParams) ([]byte, error) {
		defer func() { answers = answers[1:] }()
		return nil, wire.Errorf(answers[0], "no")
	}, noParser, nil)
	for _, want := range []wire.Code{wire.Unavailable, wire.Limit, wire.Limit} {
		if _, err := h.Highlight(t.Context(), request("a.go", "", 0, 0), nil); wire.CodeOf(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// faulty returns a file of two lines whose lexer runs fault at its first token.
func faulty(fault func()) *file {
	lexer := chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
		return chroma.Rules{"root": {{Pattern: `.|\n`, Type: chroma.Keyword, Mutator: chroma.MutatorFunc(func(*chroma.LexerState) error {
			fault()
			return nil
		})}}}
	})
	return newFile(&language.Language{Name: "faulty", Lexer: lexer}, "", "a\nb\n")
}

func TestFaultyLexersLeaveLinesPlain(t *testing.T) {
	hung, reported := newRig(t), make(chan struct{})
	hung.runaway, hung.limits.stuck = func(string) { close(reported) }, 10*time.Millisecond
	for r, fault := range map[*rig]func(){newRig(t): func() { panic("bad rule") }, hung: func() { <-t.Context().Done() }} {
		var got []api.Highlight
		err := r.colour(t.Context(), faulty(fault), 1, 3, func(item api.Highlight) error { got = append(got, item); return nil })
		if err != nil || len(got) != 1 || marked("a\nb\n", got[0]) != "a\nb" {
			t.Errorf("got %v, %v", got, err)
		}
	}
	<-reported
}

func FuzzSpansFitTheirLines(f *testing.F) {
	paths := strings.Fields("a.go a.py a.rs a.js a.tsx a.h a.rb a.php a.sh a.yml a.json a.md a.html a.svelte a.erb Dockerfile Makefile")
	for i := range paths {
		f.Add(uint8(i), "# a \"é\r\n<?php /* `b` **c**\n\tRUN x: '\xff' {{ <d e=1>\r")
	}
	f.Fuzz(func(t *testing.T, pick uint8, content string) {
		decoded, _ := text.Decode([]byte(content))
		lines := text.Split(decoded)
		for _, item := range newRig(t).items(request(paths[int(pick)%len(paths)], content, 0, 0)) {
			for i, spans := range item.Lines {
				line, _ := lines.Line(item.Line + i)
				at := 0
				for _, s := range spans {
					if s.Start() < at || s.End() <= s.Start() || s.End() > len(line) || s.Class() == api.ClassPlain {
						t.Fatalf("%q has the spans %v", line, spans)
					}
					at = s.End()
				}
			}
		}
	})
}

func TestAParsersColoursAreTheExactOnes(t *testing.T) {
	for content, wantItems := range map[string]int{"var a int\n": 1, strings.Repeat("var a int\n", maxPrompt): 2} {
		r, parses := newRig(t), 0
		r.parse = func(_ context.Context, _ api.Path, lines text.Lines) [][]api.Span {
			parses++
			return slices.Repeat([][]api.Span{{api.NewSpan(4, 5, api.ClassTag)}}, lines.Len())
		}
		items := r.items(request("a.go", content, 1, 1))
		if got := marked(content, items[len(items)-1]); len(items) != wantItems || got != "var ‹tag a› int" {
			t.Errorf("for %d bytes, the last of %d items is %s", len(content), len(items), got)
		}
		if items = r.items(request("a.go", content, 1, 1)); len(items) != 1 || parses != 1 {
			t.Errorf("asked again, there are %d items and %d parses", len(items), parses)
		}
	}
}
