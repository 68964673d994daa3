package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

// A peer is the server's end of a connection.
type peer struct {
	in  *bufio.Reader
	out io.Writer
}

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
}

func (p peer) next() (m message) {
	_ = (&codec{limits: UsualLimits}).read(p.in, &m) // at the end of the input there is no method
	return m
}

func (p peer) send(format string, args ...any) error {
	body := fmt.Sprintf(format, args...)
	_, err := fmt.Fprintf(p.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

func (p peer) answer(result string) { _ = p.send(`{"id":%s,"result":%s}`, p.next().ID, result) }

// start runs a server that follows a script once it has been given the document.
func start(t *testing.T, config Config, script func(peer)) *Client {
	t.Helper()
	c, err := Start(t.Context(), config, func(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
		p := peer{bufio.NewReader(stdin), stdout}
		p.answer("{}")
		p.next()
		if opened := p.next(); !strings.Contains(string(opened.Params), `"file:///w/a%20b.go","languageId":"go","version":1,"text":"from git"`) {
			return fmt.Errorf("opened %s", opened.Params)
		}
		script(p)
		<-ctx.Done()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var doc = Document{"/w/a b.go", "from git"}

const somewhere = `{"uri":"file:///w/x/../%C3%A9.go","range":{"start":{"line":3,"character":4}}}`

func TestQuestionsAreRepeatedUntilTheServerSettles(t *testing.T) {
	config := Config{Limits: UsualLimits, Loads: true, Settings: map[string]json.RawMessage{"a": json.RawMessage("1")}}
	c := start(t, config, func(p peer) {
		p.answer("[]")
		_ = p.send(`{"method":"$/progress","params":{"token":7,"value":{"kind":"begin"}}}`)
		_ = p.send(`{"method":"experimental/serverStatus","params":{"quiescent":true}}`)
		_ = p.send(`{"id":"c","method":"workspace/configuration","params":{"items":[{"section":"a"},{"section":"b"}]}}`)
		if got := p.next(); string(got.Result) != "[1,null]" { // and not the question, since a task is still running
			t.Errorf("got %+v", got)
		}
		_ = p.send(`{"method":"$/progress","params":{"token":7,"value":{"kind":"end"}}}`)
		_ = p.send(`{"id":%s,"error":{"code":-32801,"message":"content modified"}}`, p.next().ID)
		p.answer(`[` + somewhere + `,{"uri":"https://a.example/x"},{"uri":"file:///x","range":{"start":{"line":-1}}}]`)
		p.answer("null")
		p.answer(`{"contents":[{"language":"go","value":"func F()"},"Does it."]}`)
	})
	if found, err := c.Definition(doc, Position{}); fmt.Sprint(found, err) != "[{/w/é.go {3 4}}] <nil>" {
		t.Fatal(found, err)
	}
	if found, err := c.References(doc, Position{}); found != nil || err != nil {
		t.Fatal("an idle server's empty answer is final:", found, err)
	}
	if text, err := c.Hover(doc, Position{}); text != "```\nfunc F()\n```\n\nDoes it." {
		t.Fatal(text, err)
	}
}

func TestAServerThatMisbehavesIsStopped(t *testing.T) {
	for want, script := range map[string]func(peer){
		"no answer in 2s":      func(peer) {}, // it does not even read the question
		"over the limit of 32": func(p peer) { fmt.Fprint(p.out, "Content-Length: 99999999999\r\n\r\n") },
		"other than LSP":       func(p peer) { fmt.Fprint(p.out, strings.Repeat("x", 1<<20)) },
		"flooded": func(p peer) {
			for p.send(`{"method":"window/logMessage"}`) == nil {
			}
		},
	} {
		limits := UsualLimits
		if limits.Burst = 100; strings.Contains(want, "2s") {
			limits.Answer = 2 * time.Second
		}
		c := start(t, Config{Limits: limits}, script)
		if _, err := c.Definition(doc, Position{}); err == nil || !strings.Contains(err.Error(), want) || c.Err() == nil {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add(`{"id":1,"result":` + somewhere + `}`)
	f.Add(`{"id":1,"method":"workspace/configuration","params":{"items":[{}]}}`)
	f.Add(`[null]`)
	f.Fuzz(func(t *testing.T, body string) {
		c, err := Start(t.Context(), Config{Limits: UsualLimits}, func(_ context.Context, stdin io.Reader, stdout io.Writer) error {
			p := peer{bufio.NewReader(stdin), stdout}
			p.answer("{}")
			_, _, _ = p.next(), p.next(), p.next()
			return p.send("%s", body)
		})
		if err != nil {
			t.Fatal(err)
		}
		found, _ := c.Definition(doc, Position{})
		for _, at := range found {
			if !strings.HasPrefix(at.Path, "/") || strings.Contains(at.Path+"/", "/../") || at.Line < 0 {
				t.Error(at)
			}
		}
	})
}
