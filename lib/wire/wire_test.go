package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	echo  = Unary[string, string]{Name: "test.echo"}
	count = Stream[int, int, string]{Name: "test.count", Retry: true}
	fill  = Raw[int, None]{Name: "test.fill", Retry: true}
)

// listen returns a socket, and a client that reaches it.
func listen(t testing.TB) (net.Listener, *Client) {
	dir, err := os.MkdirTemp("", "wire") //nolint:usetesting // the test's name would make the path too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	l, err := net.Listen("unix", filepath.Join(dir, "s"))
	if err != nil {
		t.Fatal(err)
	}
	return l, &Client{Dial: func(context.Context, string) (net.Conn, error) { return net.Dial("unix", l.Addr().String()) }}
}

// serve runs a server until the test ends, or stop is called.
func serve(t testing.TB, s *Server) (c *Client, stop func()) {
	l, c := listen(t)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, l) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return c, stop
}

func sampleServer() *Server {
	var s Server
	echo.Handle(&s, func(_ context.Context, word string) (string, error) {
		switch word {
		case "denied":
			return "", fmt.Errorf("wrapped: %w", Errorf(Denied, "no"))
		case "plain":
			return "", errors.New("oops")
		case "panic":
			panic("boom")
		case "huge":
			return strings.Repeat("x", MaxLine), nil
		}
		return word, nil
	})
	count.Handle(&s, func(_ context.Context, n int, send func(int) error) (string, error) {
		for i := range min(n, 100) {
			if err := send(i); err != nil {
				return "", err
			}
		}
		return "counted", nil
	})
	return &s
}

func TestCallsOfEachKind(t *testing.T) {
	s, content := sampleServer(), bytes.Repeat([]byte("{\"result\":{}}\n\xff"), MaxChunk/5)
	fill.Handle(s, func(_ context.Context, _ int, w io.Writer) (None, error) {
		_, err := w.Write(content)
		return None{}, err
	})
	c, _ := serve(t, s)
	for _, word := range []string{"", strings.Repeat("long\n", bufferSize)} {
		if got, err := echo.Call(t.Context(), c, word); got != word || err != nil {
			t.Errorf("echo of %d bytes: %d bytes, %v", len(word), len(got), err)
		}
	}
	if items, result, err := count.Collect(t.Context(), c, 3); !slices.Equal(items, []int{0, 1, 2}) || result != "counted" || err != nil {
		t.Errorf("count: %v, %q, %v", items, result, err)
	}
	if got, _, err := fill.Collect(t.Context(), c, 0, 0); !bytes.Equal(got, content) || err != nil {
		t.Errorf("fill: %d of %d bytes, %v", len(got), len(content), err)
	}
}

func TestErrorsKeepTheirCodes(t *testing.T) {
	c, _ := serve(t, sampleServer())
	for word, want := range map[string]Error{
		"denied":                     {Denied, "wrapped: no"},
		"plain":                      {Internal, "oops"},
		"panic":                      {Internal, "test.echo hit a bug in cb: boom"},
		"huge":                       *errLongLine,
		strings.Repeat("x", MaxLine): *errLongLine,
	} {
		if _, err := echo.Call(t.Context(), c, word); err == nil || (Error{CodeOf(err), err.Error()}) != want {
			t.Errorf("%.10s: got %v (%s), want %+v", word, err, CodeOf(err), want)
		}
	}
}

func TestServerRefusesBadRequests(t *testing.T) {
	s := sampleServer()
	Unary[None, int]{Name: "test.any", AnyBuild: true}.Handle(s, func(context.Context, None) (int, error) { return 1, nil })
	c, _ := serve(t, s)
	for request, want := range map[string]string{
		`hello`:                                  `"invalid"`,
		`{"method":"test.echo","params":1}`:      `"invalid"`,
		`{"method":"test.nope"}`:                 `has test.any, test.count, test.echo`,
		`{"method":"test.echo","build":"other"}`: `"conflict"`,
		`{"method":"test.any","build":"other"}`:  `{"result":1}`,
		strings.Repeat("x", MaxLine):             `"limit"`,
	} {
		conn, err := c.Dial(t.Context(), "test")
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(conn, request)
		if answer, err := io.ReadAll(conn); !strings.Contains(string(answer), want) {
			t.Errorf("%.50s: got %s, %v; want %s", request, answer, err, want)
		}
		conn.Close()
	}
}

// waitingServer sends one item and then waits to be cancelled.
func waitingServer() (s *Server, cancelled <-chan struct{}) {
	s = new(Server)
	ended := make(chan struct{})
	count.Handle(s, func(ctx context.Context, _ int, send func(int) error) (string, error) {
		defer close(ended)
		if err := send(1); err != nil {
			return "", err
		}
		<-ctx.Done()
		return "", ctx.Err()
	})
	return s, ended
}

func TestCancellingReachesTheHandler(t *testing.T) {
	s, cancelled := waitingServer()
	c, _ := serve(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := count.Call(ctx, c, 0, func(int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-cancelled
}

func TestStoppingServerIsNoShortList(t *testing.T) {
	s, _ := waitingServer()
	c, stop := serve(t, s)
	once := count
	once.Retry = false
	if _, err := once.Call(t.Context(), c, 0, func(int) error { stop(); return nil }); CodeOf(err) != Unavailable {
		t.Errorf("got %v", err)
	}
}

func TestRefuse(t *testing.T) {
	l, c := listen(t)
	defer l.Close()
	go func() {
		if conn, err := l.Accept(); err == nil {
			Refuse(conn, Errorf(Unavailable, "resting"))
		}
	}()
	if _, err := echo.Call(t.Context(), c, "a"); CodeOf(err) != Unavailable || err.Error() != "resting" {
		t.Errorf("got %v", err)
	}
}

// A recording is a connection that plays back its content, and drops what it is sent.
type recording struct {
	net.Conn
	content io.Reader
}

func (r recording) Read(p []byte) (int, error)  { return r.content.Read(p) }
func (r recording) Write(p []byte) (int, error) { return len(p), nil }
func (r recording) Close() error                { return nil }

// playing returns a client whose connections give the answers in turn, and then nothing.
func playing(answers ...string) (c *Client, dials *int) {
	dials = new(int)
	return &Client{Dial: func(context.Context, string) (net.Conn, error) {
		answer := ""
		if *dials++; *dials <= len(answers) {
			answer = answers[*dials-1]
		}
		return recording{content: strings.NewReader(answer)}, nil
	}}, dials
}

func TestRetries(t *testing.T) {
	const item, whole = `{"item":1}` + "\n", `{"item":2}` + "\n" + `{"result":"done"}` + "\n"
	ctx, ignore := t.Context(), func(int) error { return nil }

	c, _ := playing(item, `{"resu`, whole)
	if items, _, err := count.Collect(ctx, c, 0); !slices.Equal(items, []int{2}) || err != nil {
		t.Errorf("a collected stream starts afresh: got %v, %v", items, err)
	}
	c, _ = playing(`{"bytes":4}`+"\nab", `{"bytes":2}`+"\ncd"+`{"result":{}}`+"\n")
	if content, _, err := fill.Collect(ctx, c, 0, 0); string(content) != "cd" || err != nil {
		t.Errorf("collected bytes start afresh: got %q, %v", content, err)
	}
	c, dials := playing(`{"bytes":4}`+"\nab", `{"result":{}}`+"\n")
	if _, err := fill.Call(ctx, c, 0, io.Discard); CodeOf(err) != Unavailable || *dials != 1 {
		t.Errorf("a byte that was passed on forbids a retry: got %v after %d dials", err, *dials)
	}
	c, dials = playing()
	if _, err := echo.Call(ctx, c, ""); CodeOf(err) != Unavailable || *dials != 1 {
		t.Errorf("a method that is not marked is sent once: got %v after %d dials", err, *dials)
	}
	c, dials = playing()
	if _, err := count.Call(ctx, c, 0, ignore); CodeOf(err) != Unavailable || *dials != attempts {
		t.Errorf("retries end: got %v after %d dials", err, *dials)
	}
}

func TestARetriedStreamGoesOnWhereItBrokeOff(t *testing.T) {
	items := func(numbers ...int) (lines string) {
		for _, n := range numbers {
			lines += fmt.Sprintf(`{"item":%d}`+"\n", n)
		}
		return lines
	}
	const done = `{"result":"done"}` + "\n"
	for name, test := range map[string]struct {
		answers []string
		want    []int
		whole   bool
	}{
		"the same answer":        {[]string{items(1, 2), items(1, 2, 3) + done}, []int{1, 2, 3}, true},
		"only the end was lost":  {[]string{items(1, 2), items(1, 2) + done}, []int{1, 2}, true},
		"a break while it skips": {[]string{items(1, 2), items(1), items(1, 2, 3) + done}, []int{1, 2, 3}, true},
		"two breaks":             {[]string{items(1), items(1, 2), items(1, 2, 3) + done}, []int{1, 2, 3}, true},
		"another first item":     {[]string{items(1, 2), items(9, 2, 3) + done}, []int{1, 2}, false},
		"another order":          {[]string{items(1, 2), items(2, 1, 3) + done}, []int{1, 2}, false},
		"a shorter answer":       {[]string{items(1, 2), items(1) + done}, []int{1, 2}, false},
	} {
		c, dials := playing(test.answers...)
		var got []int
		_, err := count.Call(t.Context(), c, 0, func(n int) error { got = append(got, n); return nil })
		if !slices.Equal(got, test.want) || *dials != len(test.answers) || (err == nil) != test.whole || err != nil && CodeOf(err) != Unavailable {
			t.Errorf("%s: got %v, %v after %d dials", name, got, err, *dials)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for _, seed := range []string{`{"bytes":2}` + "\nab" + `{"result":{}}` + "\n", `{"bytes":-1}` + "\n", `{"error":{}}` + "\n", "{}\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		c, _ := playing(answer)
		content, _, err := fill.Collect(t.Context(), c, 0, 0)
		if len(content) > len(answer) || err == nil && !strings.Contains(answer, "\n") {
			t.Fatalf("%q gave %q, %v", answer, content, err)
		}
	})
}
