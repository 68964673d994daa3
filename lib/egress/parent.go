package egress

import (
	"errors"
	"net/url"
	"strings"
)

// A Parent is a proxy through which public hosts are reached. The zero value is none.
type Parent struct {
	Target
	// Login is "user:password", or empty.
	Login string
}

// ParseParent reads http://[USER:PASSWORD@]HOST:PORT, or "none". Its error does not repeat the text, which may hold a
// password.
func ParseParent(text string) (Parent, error) {
	if text == "" || text == "none" {
		return Parent{}, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	if u, err := url.Parse(text); err == nil && u.Scheme == "http" && len(u.Path) <= 1 {
		if target, err := ParseTarget(u.Host, HTTP); err == nil {
			parent := Parent{Target: target}
			if password, _ := u.User.Password(); u.User != nil {
				parent.Login = u.User.Username() + ":" + password
			}
			return parent, nil
		}
	}
	return Parent{}, errors.New("the parent proxy cannot be read; give http://HOST:PORT or http://USER:PASSWORD@HOST:PORT")
}
