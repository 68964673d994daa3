package settings

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"unicode"
)

// maxLine bounds a Text, in bytes.
const maxLine = 4096

// Remote names the server that the remote provider and dev boxes use.
type Remote struct {
	// URL has no slash at its end, and is https unless its host is loopback.
	URL          string
	TokenFile    string
	TokenCommand []string
	CAFile       string

	ReconnectSeconds int
}

// text makes a key a Text that is empty, or what spell accepts.
func (k Key) text(field func(*Values) *string, spell func(string) (string, error)) Key {
	k = k.name(field)
	k.Kind, k.spell = Text, spell
	return k
}

func (k Key) checkText(text string) (spelled string, err error) {
	switch {
	case len(text) > maxLine || strings.ContainsFunc(text, unicode.IsControl):
		err = fmt.Errorf("give one line of up to %d bytes", maxLine)
	case text != "":
		spelled, err = k.spell(text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", k.Name, err)
	}
	return spelled, nil
}

func spellServer(text string) (string, error) {
	u, err := url.Parse(text)
	switch {
	case strings.Contains(text, "@"):
		return "", errors.New("the address takes no user or token; put the token in remote.token_file")
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.ContainsAny(text, "?#"):
		return "", fmt.Errorf("%.60q is no server's address; give one such as https://HOST:PORT", text)
	}
	if addr, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "http" && !addr.IsLoopback() && u.Hostname() != "localhost" {
		return "", errors.New("http would show your token to the network; use https")
	}
	return strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/v1"), nil
}
