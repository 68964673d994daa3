package openargs

import (
	"code-browser/lib/cli"
	"code-browser/lib/forge"
)

// takeDestination sets Destination if the repository or the revision names a change on a forge, and returns what is
// left of the repository.
func (r *Request) takeDestination(dir string) (string, error) {
	if _, named := forge.Parse(dir); named {
		r.Destination, dir = dir, ""
	} else if forge.Is(r.Range) {
		r.Destination, r.Range = r.Range, ""
	} else {
		return dir, nil
	}
	if r.Range+r.Base+r.Head != "" || r.Browse || r.Uncommitted {
		return "", cli.Usagef("a pull request says what to compare; leave out the other revisions")
	}
	if !IsURL(dir) {
		return dir, nil
	}
	if system, number, short := forge.ParseShort(r.Destination); short {
		if project, ok := system.ProjectAt(dir); ok {
			r.Destination = forge.Address{Project: project, Number: number}.String()
			return "", nil
		}
	}
	return "", cli.Usagef("give the pull request's own URL, and no other")
}
