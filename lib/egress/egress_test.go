package egress

import (
	"net/netip"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestATargetHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"app.test": "app.test:443", "APP.Test.:80": "app.test:80", "app.test:0080": "app.test:80",
		"xn--bcher-kva.test": "xn--bcher-kva.test:443", "_a.1.test": "_a.1.test:443", "0x7f.test": "0x7f.test:443",
		"192.0.2.1:80": "192.0.2.1:80", "[2001:DB8:0::1]": "[2001:db8::1]:443",
	} {
		if got, err := ParseTarget(text, HTTPS); err != nil || got.String() != want {
			t.Errorf("%q is %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestWhatIsNoTarget(t *testing.T) {
	for _, text := range []string{
		"", ".", "app.test..", ".app.test", "a..test", "[app.test]", "[app.test]:443", "-a.test", "a b.test", "a/b.test",
		"user@app.test", "app.test:", "app.test:0", "app.test:65536", "app.test:+80", "app.test:80:80", "app%2etest",
		"a\x00.app.test", "app.test\r\n", "bücher.test", "\u212aey.test", "app\u3002test", "*.app.test",
		strings.Repeat("a", 64) + ".test", strings.Repeat("a.", 125) + "test",
		"2130706433", "0177.0.0.1", "0x7f.0.0.1", "0X7F000001", "127.1", "127.0.0.1.", "1.2.3.4.5", "app.0x",
		"::1", "[::1", "[fe80::1%eth0]", "[127.0.0.1]",
	} {
		if got, err := ParseTarget(text, HTTPS); err == nil {
			t.Errorf("%q was taken for %v", text, got)
		}
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ rule, allows, refuses string }{
		{"App.Test.", "app.test:80 app.test:443", "app.test:22 a.app.test myapp.test app.test.example"},
		{"*.app.test", "a.app.test a.b.app.test:80", "app.test myapp.test a.myapp.test a.app.test:8443"},
		{"app.test:8443", "app.test:8443", "app.test:443 app.test:80"},
		{"*.app.test:443", "a.app.test", "a.app.test:80"},
	} {
		rule := must(ParseRule(c.rule))
		for want, targets := range map[bool]string{true: c.allows, false: c.refuses} {
			for target := range strings.FieldsSeq(targets) {
				if rule.Matches(must(ParseTarget(target, HTTPS))) != want {
					t.Errorf("%s allows %s: want %v", rule, target, want)
				}
			}
		}
	}
	for _, text := range []string{"*", "*.", "*app.test", "a.*.test", ".app.test", "https://app.test", "192.0.2.1", "*.0.2.1", "[::1]:80"} {
		if rule, err := ParseRule(text); err == nil {
			t.Errorf("%q was taken for the rule %v", text, rule)
		}
	}
	for _, preset := range Presets() {
		for _, text := range Preset(preset) {
			if rule, err := ParseRule(text); err != nil || rule.String() != text {
				t.Errorf("%s holds %q: %v", preset, text, err)
			}
		}
	}
}

func TestDecide(t *testing.T) {
	for _, c := range []struct {
		mode   Mode
		target string
		want   Verdict
		needs  string
	}{
		{Enforce, "app.test", Allowed, ""},
		{Enforce, "other.test", Blocked, "other.test"},
		{Enforce, "app.test:22", Blocked, "app.test:22"},
		{"", "other.test", Blocked, "other.test"},
		{Monitor, "app.test", Allowed, ""},
		{Monitor, "other.test:22", WouldBlock, "other.test:22"},
		{AllowAll, "other.test:22", Allowed, ""},
		{AllowAll, "11.0.0.1", Blocked, ""},
		{AllowAll, "10.0.0.1", Blocked, "10.0.0.1:443"},
		{Enforce, "10.0.0.1:8080", Allowed, ""},
	} {
		policy := Policy{c.mode, []Rule{{Host: "app.test"}}, []Target{{"10.0.0.1", 8080}}}
		if d := policy.Decide(must(ParseTarget(c.target, HTTPS))); d.Verdict != c.want || d.Needs != c.needs || d.Allowed == (c.want == Blocked) {
			t.Errorf("%s in mode %q: %+v", c.target, c.mode, d)
		}
	}
}

func TestAddresses(t *testing.T) {
	mirror, own := Target{"mirror.test", 443}, []netip.Addr{netip.MustParseAddr("11.0.0.9")}
	for want, addrs := range map[reach]string{
		public:  "11.0.0.1 172.32.0.1 100.128.0.1 168.63.129.17 2a00::1",
		private: "10.0.0.1 172.31.0.1 192.168.0.1 127.9.9.9 ::1 100.64.0.1 fd12::1 fec0::1 198.18.0.1 2001:db8::1 11.0.0.9",
		never: "169.254.169.254 fe80::1 168.63.129.16 100.100.100.200 fd00:ec2::254 0.0.0.0 0.1.2.3 :: 224.0.0.1 ff02::1 " +
			"255.255.255.255 ::ffff:10.0.0.1 ::ffff:11.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::1 2001::a00:1 " +
			"2a00::1%eth0 100::1",
	} {
		for text := range strings.FieldsSeq(addrs) {
			addr := netip.MustParseAddr(text)
			plain := Policy{Mode: AllowAll}.DecideAddress(mirror, addr, own)
			excepted := Policy{Private: []Target{mirror}}.DecideAddress(mirror, addr, own)
			if plain.Allowed != (want == public) || excepted.Allowed != (want != never) || (plain.Needs != "") != (want == private) {
				t.Errorf("%s: %+v, and with an exception %+v", addr, plain, excepted)
			}
		}
	}
	for _, text := range []string{"mirror.test", "*.mirror.test:80", "169.254.169.254:80", "[fe80::1]:80"} {
		if _, err := ParsePrivate(text); err == nil {
			t.Errorf("%s was taken for a private exception", text)
		}
	}
}

func TestParent(t *testing.T) {
	if got, want := must(ParseParent("http://me:p%40ss@Proxy.test:8080/")), (Parent{Target{"proxy.test", 8080}, "me:p@ss"}); got != want {
		t.Errorf("got %+v", got)
	}
	if _, err := ParseParent("socks5://me:hunter2@proxy.test"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

var app = Credential{Host: "git.test", Paths: []string{"/team/app"}, Env: "TOKEN"}

func TestACredentialsScope(t *testing.T) {
	c, now := must(app.Checked()), time.Now()
	for want, paths := range map[bool]string{
		true: "/team/app /team/app/ /team/app/info/refs /team/app/a%20b /team/app/..a",
		false: `/ /team /team/app2 /team/app.git /TEAM/app /team/%61pp /team/app/../x /team/app/.. /team/app/%2e%2E/x /team/app/.%2e/x ` +
			`/team/app/..%2Fx /team/app/..%5cx /team/app/..\x /team/app//x /team/app/..;/x /team/app/%252e%252e/x /team/app/..%20/x ` +
			`/team/app/..%00/x /team/app/%c0%ae%c0%ae/x /team/app/%zz team/app`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if c.Covers("GET", path, now) != want {
				t.Errorf("covers %s: want %v", path, want)
			}
		}
	}
	if c.Covers("POST", "/team/app", now) {
		t.Error("it covers POST unasked")
	}
	if c.Expires = now; c.Covers("GET", "/team/app", now) || !c.Covers("GET", "/team/app", now.Add(-1)) {
		t.Error("it does not end when it expires")
	}
}

func TestCredentialsWithMistakes(t *testing.T) {
	for want, spoil := range map[string]func(*Credential){
		"one name":   func(c *Credential) { c.Host = "*.git.test" },
		"missing":    func(c *Credential) { c.Paths = nil },
		"ambiguous":  func(c *Credential) { c.Paths = []string{"/a/../b"} },
		"methods":    func(c *Credential) { c.Methods = []string{"trace"} },
		"one word":   func(c *Credential) { c.Header = "X: y" },
		"both":       func(c *Credential) { c.Scheme, c.User = "Bearer", "me" },
		"one source": func(c *Credential) { c.File = "token" },
	} {
		c := app
		spoil(&c)
		if _, err := c.Checked(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzTarget(f *testing.F) {
	for _, seed := range []string{"A.app.test.:80", "[::ffff:1.2.3.4]:1", "0x7f.1", "1.2.3.4", "myapp.test"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		target, err := ParseTarget(text, HTTPS)
		if err != nil {
			return
		}
		if again, err := ParseTarget(target.String(), 1); err != nil || again != target {
			t.Fatalf("%q is %v, and then %v, %v", text, target, again, err)
		}
		if u, err := url.Parse("http://" + target.String()); err != nil || u.Hostname() != target.Host {
			t.Fatalf("%v is another host in a URL: %v, %v", target, u, err)
		}
		_, err = netip.ParseAddr(target.Host)
		if (Policy{Mode: AllowAll}).Decide(target).Allowed == (err == nil) {
			t.Fatalf("%v is allowed as an address, or refused as a name", target)
		}
		if (Rule{"app.test", true, target.Port}).Matches(target) != strings.HasSuffix(target.Host, ".app.test") {
			t.Fatalf("*.app.test is wrong about %v", target)
		}
	})
}

// FuzzScope plays a server that decodes twice, takes backslashes for slashes and drops parameters.
func FuzzScope(f *testing.F) {
	for _, seed := range []string{"/x", "/%2e%2e/x", "/..;a/x", "2", `/..\x`, "/%252e%252e"} {
		f.Add(seed)
	}
	c := must(app.Checked())
	f.Fuzz(func(t *testing.T, rest string) {
		served := "/team/app" + rest
		if !c.Covers("GET", served, time.Time{}) {
			return
		}
		for range 2 {
			served = must(url.PathUnescape(served))
		}
		segments := strings.Split(strings.ReplaceAll(served, `\`, "/"), "/")
		for i, segment := range segments {
			segment, _, _ = strings.Cut(segment, ";")
			segments[i] = strings.TrimSpace(segment)
		}
		if served = path.Clean(strings.Join(segments, "/")); !strings.HasPrefix(served+"/", "/team/app/") {
			t.Fatalf("%q is covered, and leads to %q", rest, served)
		}
	})
}
