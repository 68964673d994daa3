package egress

import (
	"strings"
	"testing"
)

func TestCappedRulesAllowOnlyWhatTheProxyDoesToo(t *testing.T) {
	proxy := Policy{Allow: []Rule{must(ParseRule("*.corp.test")), must(ParseRule("app.test"))}, Private: []Target{{"mirror.test", HTTPS}}}
	for _, c := range []struct {
		proxyMode, mode Mode
		allow           string
		inherit         bool
		target          string
		want            Verdict
	}{
		{Enforce, "", "a.corp.test", false, "a.corp.test", Allowed},
		{Enforce, "", "a.corp.test", false, "app.test", Blocked},
		{Enforce, "", "*.test", false, "app.test", Allowed},
		{Enforce, "", "*.test", false, "other.test", Blocked},
		{Enforce, "", "app.test:22", false, "app.test:22", Blocked},
		{Enforce, "", "mirror.test", false, "mirror.test", Allowed},
		{Enforce, "", "other.test", true, "other.test", Blocked},
		{Enforce, "", "other.test", true, "app.test", Allowed},
		{Enforce, AllowAll, "", false, "app.test", Allowed},
		{Enforce, AllowAll, "", false, "other.test", Blocked},
		{Enforce, Monitor, "", false, "other.test", Blocked},
		{Monitor, "", "other.test", false, "other.test", Allowed},
		{AllowAll, "", "other.test", false, "other.test", Allowed},
		{AllowAll, "", "other.test", false, "app.test", Blocked},
	} {
		proxy.Mode = c.proxyMode
		rules := must(ParseClientRules(c.mode, strings.Fields(c.allow), c.inherit)).Capped()
		if got := rules.Under(proxy).Decide(must(ParseTarget(c.target, HTTPS))); got.Verdict != c.want || got.Allowed != (c.want != Blocked) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestTheOverlapOfTwoRules(t *testing.T) {
	var rules []Rule
	var targets []Target
	for host := range strings.FieldsSeq("test a.test b.test xa.test any.a.test x.any.a.test") {
		for _, port := range []uint16{0, 22, HTTP, HTTPS} {
			rules, targets = append(rules, Rule{host, false, port}, Rule{host, true, port}), append(targets, Target{host, max(port, 1)})
		}
	}
	for _, a := range rules {
		for _, b := range rules {
			both, ok := a.overlap(b)
			for _, target := range targets {
				if want := a.Matches(target) && b.Matches(target); (ok && both.Matches(target)) != want {
					t.Errorf("%s and %s gave %s, %v; whether both allow %s is %v", a, b, both, ok, target, want)
				}
			}
		}
	}
}
