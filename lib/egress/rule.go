package egress

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Rule is one entry of the allow-list.
type Rule struct {
	Host string
	// Below makes the rule match every name under Host, and not Host itself.
	Below bool
	// Port is 0 for both HTTP and HTTPS.
	Port uint16
}

// ParseRule reads NAME or *.SUFFIX, either with an optional :PORT.
func ParseRule(text string) (Rule, error) {
	name, below := strings.CutPrefix(text, "*.")
	switch {
	case strings.Contains(text, "/"):
		return Rule{}, fmt.Errorf("%.80q is no rule; give the host alone, without a scheme or a path", text)
	case strings.Contains(name, "*") || strings.HasPrefix(name, "."):
		return Rule{}, fmt.Errorf("%.80q is no rule; the only wildcard is a leading *., as in *.corp.example", text)
	}
	target, err := ParseTarget(name, 0)
	if _, literal := target.Addr(); err == nil && literal {
		return Rule{}, fmt.Errorf("%.80q is an address, and the allow-list holds names; a private one goes under allow-private", text)
	}
	return Rule{target.Host, below, target.Port}, err
}

// RuleFor returns the narrowest rule that allows a name.
func RuleFor(t Target) Rule {
	if t.Port == HTTP || t.Port == HTTPS {
		return Rule{Host: t.Host}
	}
	return Rule{Host: t.Host, Port: t.Port}
}

func (r Rule) String() string {
	text := r.Host
	if r.Below {
		text = "*." + text
	}
	if r.Port != 0 {
		text += ":" + strconv.Itoa(int(r.Port))
	}
	return text
}

// Matches reports whether the rule allows a name.
func (r Rule) Matches(t Target) bool {
	if r.Port != t.Port && (r.Port != 0 || t.Port != HTTP && t.Port != HTTPS) {
		return false
	}
	front, ok := strings.CutSuffix(t.Host, r.Host)
	if r.Below {
		return ok && strings.HasSuffix(front, ".")
	}
	return ok && front == ""
}

// overlap returns the rule for all that two allow, if there is any.
func (r Rule) overlap(other Rule) (Rule, bool) {
	port := cmp.Or(r.Port, other.Port)
	// Of two that overlap, the narrower has the longer name.
	if len(r.Host) < len(other.Host) {
		r, other = other, r
	}
	sample := Target{r.Host, cmp.Or(port, HTTPS)}
	if r.Below {
		sample.Host = "any." + r.Host
	}
	return Rule{r.Host, r.Below, port}, r.Matches(sample) && other.Matches(sample) && (other.Below || !r.Below)
}

// ParsePrivate reads the HOST:PORT of an exception to the rule that only public addresses are dialled.
func ParsePrivate(text string) (Target, error) {
	target, err := ParseTarget(text, 0)
	if err != nil {
		return Target{}, err
	}
	if target.Port == 0 {
		return Target{}, fmt.Errorf("%.80q has no port; a private exception is one HOST:PORT", text)
	}
	if addr, ok := target.Addr(); ok {
		if reach, kind := classify(addr); reach == never {
			return Target{}, fmt.Errorf("%s is %s, which nothing can allow; remove it", addr, kind)
		}
	}
	return target, nil
}
