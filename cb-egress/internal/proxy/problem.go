package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"code-browser/cb-egress/internal/dial"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

// A problem is why a client does not get what it asked for: a refusal, or a failure of something that was allowed.
// The zero value is none.
type problem struct {
	status  int
	refused egress.Decision
	failure string
}

func refusal(reason string) problem {
	return problem{status: http.StatusForbidden, refused: egress.Refusal(reason)}
}

func problemOf(err error) problem {
	if refused, ok := errors.AsType[dial.Refused](err); ok {
		return problem{status: http.StatusForbidden, refused: refused.Decision}
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return problem{status: http.StatusGatewayTimeout, failure: err.Error()}
	}
	return problem{status: http.StatusBadGateway, failure: err.Error()}
}

func (p problem) as(status int) problem {
	p.status = status
	return p
}

// Advice says how to allow what a decision did not, or else is empty.
func Advice(d egress.Decision) string {
	switch {
	case d.Needs == "":
		return ""
	case d.Private:
		return fmt.Sprintf("allow it with --allow-private %s, or in egress.allow_private", d.Needs)
	}
	return fmt.Sprintf("allow it with --allow %s, or in egress.allow", d.Needs)
}

// text is one line of ASCII.
func (p problem) text() string {
	line := "cb-egress: " + p.refused.Reason + p.failure
	if advice := Advice(p.refused); advice != "" {
		line += "; " + advice
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, line)
}

// send answers on a bare connection, and closes it. Few clients show the body of an answer to CONNECT, so the status
// line says it too.
func (p problem) send(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	text := p.text()
	fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s\n",
		p.status, text, len(text)+1, text)
}

func (p problem) write(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close")
		stopWaitingForBody(w)
	}
	http.Error(w, p.text(), p.status)
}

// stopWaitingForBody keeps net/http from waiting for the rest of an answered request for as long as the client likes.
func stopWaitingForBody(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second))
}

// mark puts the problem in an event.
func (p problem) mark(event *api.EgressEvent) {
	if event.Error = p.failure; p.refused.Verdict != "" {
		event.Verdict, event.Reason, event.Needs, event.Private = p.refused.Verdict, p.refused.Reason, p.refused.Needs, p.refused.Private
	}
	if event.Needs != "" && !event.Private {
		event.Wider = wider(egress.Target{Host: event.Host, Port: event.Port})
	}
}

// wider returns the rule for all of a host's siblings, unless strangers can register those, as under co.uk or github.io.
func wider(target egress.Target) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(target.Host); err != nil || site == target.Host {
		return ""
	}
	rule := egress.RuleFor(target)
	_, rule.Host, rule.Below = strings.Cut(rule.Host, ".")
	return rule.String()
}

// refuse turns away a request that never became a session.
func (p *Proxy) refuse(w http.ResponseWriter, r *http.Request, c *client, target egress.Target, why problem) {
	kind := api.EgressRequest
	if r.Method == http.MethodConnect {
		kind = api.EgressConnect
	}
	p.recordRefusal(kind, c, target, why)
	why.write(w, r)
}

func (p *Proxy) recordRefusal(kind api.EgressKind, c *client, target egress.Target, why problem) {
	event := api.EgressEvent{Time: time.Now(), Kind: kind, ID: p.lastID.Add(1), Client: c.name, Host: target.Host, Port: target.Port}
	why.mark(&event)
	p.options.Record(event)
}
