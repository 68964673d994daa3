// Package forge declares the systems that host changes, and reads the address of a change on one. Everything that is
// shown about a system comes from here, so that a new one needs a row, an adapter in cb-store and no new screen.
package forge

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/giturl"
)

// maxAddress bounds a URL, in bytes.
const maxAddress = 2 << 10

// A System is a kind of forge.
type System struct {
	Name string
	// Noun is what it calls a proposed change, and Kind is that for short. Sigil comes before the change's number.
	Noun, Kind, Sigil string
	// Segment comes between the project and the number in a URL, and Depth is how many names a project's path has.
	Segment string
	Depth   int
	// Refs starts the names of a change's refs. Its number follows, and then /head or /merge.
	Refs string
	// SSHAliases maps the other names under which a host takes ssh to the host.
	SSHAliases map[string]string
}

// GitHub is github.com, its tenants under ghe.com, and GitHub Enterprise Server.
var GitHub = &System{
	Name: "GitHub", Noun: "pull request", Kind: "PR", Sigil: "#", Segment: "pull", Depth: 2, Refs: "pull",
	SSHAliases: map[string]string{"ssh.github.com": "github.com"},
}

// Systems lists every system.
func Systems() []*System { return []*System{GitHub} }

// A Project is a repository on a system. Its fields have been checked, and are safe in a URL as they are.
type Project struct {
	*System
	// Origin is the scheme, the host and any port. The scheme is https, or else http on loopback.
	Origin string
	// Path is in lower case, such as "cli/cli".
	Path string
}

// Host returns the origin without its scheme.
func (p Project) Host() string { return Host(p.Origin) }

// Host returns an origin without its scheme.
func Host(origin string) string { return origin[strings.LastIndexByte(origin, '/')+1:] }

// CloneURL returns where git finds the project.
func (p Project) CloneURL() string { return p.Origin + "/" + p.Path }

// An Address names one proposed change.
type Address struct {
	Project
	Number int
}

// String returns the one spelling of the change's URL.
func (a Address) String() string {
	return a.CloneURL() + "/" + a.Segment + "/" + strconv.Itoa(a.Number)
}

// Tracking returns what the change's head is called among a remote's branches.
func (a Address) Tracking() string { return a.Refs + "/" + strconv.Itoa(a.Number) }

// Ref returns the full name, on the forge, of the change's "head" or its trial "merge".
func (a Address) Ref(which string) string { return "refs/" + a.Tracking() + "/" + which }

// Destination describes the address for a screen.
func (a Address) Destination() api.Destination {
	return api.Destination{
		URL: a.String(), System: a.Name, Noun: a.Noun, Kind: a.Kind, Project: a.Path, Short: a.Sigil + strconv.Itoa(a.Number),
	}
}

// Is reports whether s names a change: by its URL, or by its number as in "#12".
func Is(s string) bool {
	_, long := Parse(s)
	_, _, short := ParseShort(s)
	return long || short
}

// Parse reads a change's URL as a browser shows it, on whichever of its tabs. One with credentials is not read.
func Parse(s string) (Address, bool) {
	if len(s) > maxAddress || !strings.Contains(s, "://") {
		return Address{}, false
	}
	u, err := url.Parse(s)
	if err != nil || u.User != nil {
		return Address{}, false
	}
	for _, system := range Systems() {
		names := strings.Split(strings.TrimPrefix(u.Path, "/"), "/")
		if len(names) < system.Depth+2 || names[system.Depth] != system.Segment {
			continue
		}
		project, ok := system.project(u.Scheme+"://"+u.Host, strings.Join(names[:system.Depth], "/"))
		if n, isNumber := number(names[system.Depth+1]); ok && isNumber {
			return Address{project, n}, true
		}
	}
	return Address{}, false
}

// ParseShort reads a number with its sigil. The project is left to the caller.
func ParseShort(s string) (*System, int, bool) {
	for _, system := range Systems() {
		if digits, ok := strings.CutPrefix(s, system.Sigil); ok {
			n, ok := number(digits)
			return system, n, ok
		}
	}
	return nil, 0, false
}

// ParseLabel undoes Tracking for a revision's label, such as "origin/pull/12".
func ParseLabel(label string) (system *System, remote string, n int, ok bool) {
	for _, system := range Systems() {
		if at := strings.LastIndex(label, "/"+system.Refs+"/"); at > 0 {
			n, ok := number(label[at+len(system.Refs)+2:])
			return system, label[:at], n, ok
		}
	}
	return nil, "", 0, false
}

// ProjectAt reads the URL of a git remote as one of the system's projects. Whether the host runs the system is unknown.
func (s *System) ProjectAt(remote string) (Project, bool) {
	u, err := giturl.Parse(remote)
	if err != nil {
		return Project{}, false
	}
	scheme, host, path := u.Parts()
	switch scheme {
	case "file":
		return Project{}, false
	case "http", "https":
	default: // the port is that of ssh or of git's own protocol
		scheme, host = "https", (&url.URL{Host: strings.ToLower(host)}).Hostname()
		if real, ok := s.SSHAliases[host]; ok {
			host = real
		}
	}
	return s.project(scheme+"://"+host, strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}

func (s *System) project(origin, path string) (Project, bool) {
	origin, ok := ParseOrigin(origin)
	names := strings.Split(strings.ToLower(path), "/")
	for _, name := range names {
		ok = ok && plain(name, "._-") && strings.Trim(name, ".") != ""
	}
	return Project{s, origin, strings.Join(names, "/")}, ok && len(names) == s.Depth
}

// ParseOrigin reads HOST[:PORT], with or without a scheme. Plain http becomes https, unless the host is a loopback
// address: a token must not cross a network in the clear.
func ParseOrigin(s string) (string, bool) {
	if !strings.Contains(s, "://") {
		s = "https://" + s
	}
	u, err := url.Parse(strings.TrimSuffix(strings.ToLower(s), "/"))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.String() != u.Scheme+"://"+u.Host {
		return "", false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	if u.Scheme == "http" && ip.IsLoopback() {
		return u.String(), true
	}
	if u.Host == "www.github.com" {
		u.Host = "github.com"
	}
	return "https://" + strings.TrimSuffix(u.Host, ":443"), err == nil || plain(u.Hostname(), ".-") && u.Host[0] != '-'
}

func plain(name, punctuation string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789"+punctuation) == ""
}

func number(digits string) (int, bool) {
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), err == nil && n > 0
}
