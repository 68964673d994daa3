package markdown

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
)

// maxURL bounds an address that is opened, since all of it must be shown first.
const maxURL = 1000

// A Destination is where a link leads: out to a URL, or to a Path in the repository, which is "." for its root.
type Destination struct {
	// URL is in ASCII, so that no letter can pass for another. Host is empty for mail.
	URL, Host string
	Path      api.Path
	// Line is set by a fragment such as #L12, and Fragment by any other.
	Line     int
	Fragment string
}

// Resolve reads the target of a link in a file. It fails for all that is not to be followed.
func Resolve(from api.Path, target string) (Destination, error) {
	u, err := url.Parse(target)
	if err != nil || target == "" {
		return Destination{}, errors.New("that link's target is not an address")
	}
	if u.Scheme == "" && u.Host != "" {
		u.Scheme = "https"
	}
	switch address := ascii(u.String()); {
	case u.Scheme == "":
	case len(address) > maxURL:
		return Destination{}, fmt.Errorf("an address of over %d characters is not opened; copy it from the source", maxURL)
	case u.Scheme == "mailto":
		return Destination{URL: address}, nil
	case (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "":
		return Destination{URL: address, Host: ascii(strings.ToLower(u.Hostname()))}, nil
	default:
		return Destination{}, fmt.Errorf("that is a %.20s: link; only http, https and mailto are followed", u.Scheme)
	}
	to := Destination{Path: from, Fragment: u.Fragment}
	if rooted, ok := strings.CutPrefix(u.Path, "/"); ok {
		to.Path = api.Path(path.Clean(strings.TrimLeft(rooted, "/")))
	} else if u.Path != "" {
		to.Path = api.Path(path.Join(path.Dir(string(from)), u.Path))
	}
	if strings.HasPrefix(string(to.Path)+"/", "../") {
		return Destination{}, errors.New("that link leads out of the repository")
	}
	if lines, ok := strings.CutPrefix(u.Fragment, "L"); ok {
		first, _, _ := strings.Cut(lines, "-")
		if line, err := strconv.Atoi(first); err == nil && line > 0 {
			to.Line, to.Fragment = line, ""
		}
	}
	return to, nil
}

// Targets returns where the lines of a body link to, once each. Places in the body itself are left out.
func Targets(lines ...Line) (targets []string) {
	seen := map[string]bool{"": true}
	for _, run := range slices.Concat(lines...) {
		if !seen[run.Target] && run.Target[0] != '#' {
			seen[run.Target], targets = true, append(targets, run.Target)
		}
	}
	return targets
}

// Follow returns what choosing a line of a body does: nil if it has no links.
func (l Line) Follow() intent.Intent {
	switch targets := Targets(l); len(targets) {
	case 0:
		return nil
	case 1:
		return intent.Follow{Target: targets[0]}
	default:
		return intent.Links(targets)
	}
}

// ascii escapes the bytes that are not printable ASCII.
func ascii(s string) string {
	var escaped strings.Builder
	for _, c := range []byte(s) {
		if c <= ' ' || c >= utf8.RuneSelf-1 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
