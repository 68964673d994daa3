//go:build browser

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"code-browser/e2e/harness"
)

// A chromium is a headless browser that can reach only names under localhost, driven over its debugging pipe.
type chromium struct {
	*testing.T
	requests, replies *os.File
	reader            *bufio.Reader
	sent              int
}

func startChromium(t *testing.T) *chromium {
	dir := harness.TempDir(t)
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE *.localhost",
		"--remote-debugging-pipe", "--user-data-dir="+dir)
	if os.Geteuid() == 0 { // it refuses to start as root otherwise
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	c := &chromium{T: t}
	in, requests, err := os.Pipe()
	c.must(err)
	replies, out, err := os.Pipe()
	c.must(err)
	c.requests, c.replies, c.reader = requests, replies, bufio.NewReader(replies)
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "HOME="+dir, "XDG_CONFIG_HOME="+dir, "XDG_CACHE_HOME="+dir), []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.must(cmd.Start())
	in.Close()
	out.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		requests.Close()
		replies.Close()
	})
	return c
}

func (c *chromium) must(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

// An outcome has the fields of all the results that the test needs.
type outcome struct {
	TargetID, SessionID string
	Result              struct{ Value, Description string }
}

// call takes its parameters as JSON. It returns nothing if the browser refuses, as it does while a page is replaced.
func (c *chromium) call(session, method, params string) outcome {
	c.Helper()
	c.sent++
	fmt.Fprintf(c.requests, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", c.sent, session, method, params)
	c.must(c.replies.SetReadDeadline(time.Now().Add(2 * harness.Patience)))
	for {
		message, err := c.reader.ReadBytes(0)
		c.must(err)
		var reply struct {
			ID     int
			Result outcome
		}
		if c.must(json.Unmarshal(message[:len(message)-1], &reply)); reply.ID == c.sent {
			return reply.Result
		}
	}
}

type tab struct {
	*chromium
	session string
}

func (c *chromium) open(address string) tab {
	target := c.call("", "Target.createTarget", fmt.Sprintf(`{"url":%q}`, address)).TargetID
	return tab{c, c.call("", "Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target)).SessionID}
}

// run returns what the body of an async function does, as text.
func (b tab) run(body string) string {
	b.Helper()
	result := b.call(b.session, "Runtime.evaluate", fmt.Sprintf(`{"expression":%q,"awaitPromise":true}`, "(async () => {"+body+"})().then(String)")).Result
	return result.Value + result.Description
}

func (b tab) want(what, body, want string) {
	b.Helper()
	if got := b.run(body); got != want {
		b.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (b tab) shows(text string) tab {
	b.Helper()
	harness.Eventually(b.T, "the page to show "+text, func() bool { return strings.Contains(b.run("return document.body.innerText"), text) })
	return b
}

func TestPreviewsInABrowser(t *testing.T) {
	home, repo, browser := sandboxHome(t), siteRepo(t), startChromium(t)
	home.Client()
	shell := home.Start(harness.Options{Dir: repo.Dir}, "cb", "shell").WaitFor("sandbox:")
	first, second := previewOf(t, home, repo, "3000").URL, previewOf(t, home, repo, "4000").URL

	one := browser.open(first + "login").shows("Nothing listens on port 3000")
	shell.Type("web/site 127.0.0.1:3000 127.0.0.1:4000\n")
	one.shows("port 3000 at /home with [session=1]")
	one.want("the address after a redirect", "return location.href", first+"home")
	one.want("a WebSocket", `
		const socket = new WebSocket("/socket"), sent = "0123456789".repeat(300000)
		window.closing = new Promise(done => socket.onclose = done)
		socket.onopen = () => socket.send(sent)
		return Promise.race([new Promise(done => socket.onmessage = e => done(e.data == sent)), closing])`, "true")
	one.want("a stream of events", `
		const events = new EventSource("/events"), next = () => new Promise(done => events.onmessage = e => done(e.data))
		const first = await next(), second = next()
		fetch("/more")
		return [first, await second, events.close()]`, "first,second,")

	two := browser.open(second).shows("port 4000 at / with []")
	two.want("cookies for other previews", fmt.Sprintf(`
		for (const domain of ["localhost", ".localhost", new URL(%q).hostname]) document.cookie = "tossed=1; domain=" + domain
		document.cookie = "own=1"
		return document.cookie`, first), "own=1")
	one.want("the cookies afterwards", `return (await fetch("/")).text()`, "port 3000 at / with [session=1]")
	two.want("reading another preview", fmt.Sprintf(`return fetch(%q).then(reply => reply.text(), () => "kept out")`, first), "kept out")
	two.want("another preview's WebSocket", fmt.Sprintf(`
		const socket = new WebSocket(%q)
		return new Promise(done => { socket.onopen = () => done("open"); socket.onerror = () => done("kept out") })`, first+"socket"), "kept out")
	two.run(fmt.Sprintf("location = %q", first+"link"))
	two.shows("port 3000 at /link")

	shell.Keys("ctrl-c").Hangup()
	one.want("the WebSocket's end", "return (await closing).type", "close")
	harness.Eventually(t, "the preview to end", func() bool { return one.run(`return (await fetch("/")).status`) == "404" })
}
