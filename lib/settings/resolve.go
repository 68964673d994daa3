package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"code-browser/lib/egress"
)

const (
	reposTable = "repos"
	locksKey   = "locks.keys"
	// maxProblems bounds the problems that are reported of one file.
	maxProblems = 100
)

// A Section is one page of settings.
type Section struct {
	Name  string
	Title string
	Rows  []Row
}

// A Row is one key and its value in force.
type Row struct {
	Key
	// Value is text that Write takes back.
	Value  string `json:"value"`
	Source Scope  `json:"source"`
	// Place is empty for a default.
	Place
	// Locked is set if the repository enforces the value, so that the user cannot set another for it.
	Locked bool `json:"locked,omitempty"`
	// Problems are the lines that set this key to no effect, those ignored from a repository among them.
	Problems []Problem `json:"problems,omitempty"`

	order int // 0 for a default, and higher the later it was set
}

// Resolve returns the settings in force. It touches the disk only to compare a [repos] table's path with Location.
func (l Layers) Resolve() Settings {
	r := l.resolve()
	s := Settings{Problems: r.problems}
	s.Egress.Credentials = r.credentials
	for _, row := range r.rows {
		switch {
		case row.Kind == Version && row.Source == Default: // another repository's
		case row.Kind != Bindings:
			row.store(&s.Values, row.Value)
		case row.Source != Default || row.Value != row.Default:
			if s.Keys == nil {
				s.Keys = map[string][]string{}
			}
			s.Keys[strings.TrimPrefix(row.Name, keysSection+".")] = splitBindings(row.Value)
		}
	}
	return s
}

// Sections returns the page for a scope: for User, what holds in every repository, and for UserRepo, what holds in the
// one at Location.
func (l Layers) Sections(scope Scope) []Section {
	if scope == User {
		l.Location, l.Repo = "", File{}
	}
	rows := l.resolve().rows
	var page []Section
	for _, section := range sections {
		for _, row := range rows {
			if row.Section() == section.Name && slices.Contains(row.Scopes, scope) {
				section.Rows = append(section.Rows, *row)
			}
		}
		if len(section.Rows) > 0 {
			page = append(page, section)
		}
	}
	return page
}

// Rows returns every key's row, section by section, whichever scopes can set it.
func (l Layers) Rows() (all []Row) {
	rows := l.resolve().rows
	for _, section := range sections {
		for _, row := range rows {
			if row.Section() == section.Name {
				all = append(all, *row)
			}
		}
	}
	return all
}

// Row returns one key's row. For an unknown key, the error suggests the nearest.
func (l Layers) Row(name string) (Row, error) {
	row, err := l.resolve().row(name)
	if err != nil {
		return Row{}, err
	}
	return *row, nil
}

// A resolution is the work of laying files over the defaults.
type resolution struct {
	rows       []*Row
	problems   []Problem
	anyCommand bool
	applied    int
	reported   map[string]int // by file

	credentials []egress.Credential
}

func (l Layers) resolve() *resolution {
	r := &resolution{anyCommand: len(l.Commands) == 0, reported: map[string]int{}}
	for _, key := range schema {
		r.add(key)
	}
	for _, command := range l.Commands {
		r.add(command.key())
	}

	r.open(l.User)
	r.readCredentials(l.User)
	var own []entry
	here := locationMatcher(l.Location)
	for _, e := range l.User.entries {
		if e.isCredential() {
			continue
		}
		if e.path[0] != reposTable || len(e.path) < 3 {
			r.apply(l.User, User, e)
			continue
		}
		if location := e.path[1]; !isLocation(location) {
			r.report(Problem{Place: Place{l.User.Name, e.line},
				Message: fmt.Sprintf(`%.100q is no repository's location; give an absolute path or a URL, as in [repos."~/src/app".view]`, location)})
		} else if e.path = e.path[2:]; here(location) {
			own = append(own, e)
		} else {
			r.vet(l.User, UserRepo, e) // a slip is better found now than on the day that repository is opened
		}
	}
	for _, e := range own {
		r.apply(l.User, UserRepo, e)
	}

	r.open(l.Repo)
	var locks entry
	for _, e := range l.Repo.entries {
		if strings.Join(e.path, ".") == locksKey {
			locks = e
		} else {
			r.apply(l.Repo, Repo, e)
		}
	}
	r.lock(l.Repo, locks)
	r.shareKeys()
	return r
}

func (r *resolution) add(key Key) *Row {
	row := &Row{Key: key, Value: key.Default, Source: Default}
	r.rows = append(r.rows, row)
	return row
}

func (r *resolution) find(name string) *Row {
	if i := slices.IndexFunc(r.rows, func(row *Row) bool { return row.Name == name }); i >= 0 {
		return r.rows[i]
	}
	return nil
}

func (r *resolution) row(name string) (*Row, error) {
	if row := r.find(name); row != nil {
		return row, nil
	}
	if id, ok := strings.CutPrefix(name, keysSection+"."); ok && r.anyCommand && id != "" && !strings.Contains(id, ".") {
		return r.add(Command{ID: id}.key()), nil
	}
	if key, ok := versionKey(name); ok {
		return r.add(key), nil
	}
	names := make([]string, len(r.rows))
	for i, row := range r.rows {
		names[i] = row.Name
	}
	return nil, unknownKey(name, names)
}

func (r *resolution) report(p Problem) {
	if r.reported[p.File]++; r.reported[p.File] > maxProblems {
		return
	}
	r.problems = append(r.problems, p)
	if row := r.find(p.Key); row != nil {
		row.Problems = append(row.Problems, p)
	}
}

// open reports a file that cannot be used. If nothing is known of what it says, it may have tightened any security key.
func (r *resolution) open(f File) {
	if f.fault == nil {
		return
	}
	r.report(*f.fault)
	for _, row := range r.rows {
		if f.blind {
			row.tighten(f.fault.Place)
		}
	}
}

func (row *Row) tighten(place Place) {
	if row.Strictest != "" {
		row.Value, row.Source, row.Place = row.Strictest, Strict, place
	}
}

// vet returns an entry's row and value, or else reports why it has no effect. The row is nil if the entry has no say
// in it, and ok is false if it has but cannot be understood.
func (r *resolution) vet(f File, scope Scope, e entry) (row *Row, text string, ok bool) {
	problem := Problem{Place: Place{f.Name, e.line}, Key: strings.Join(e.path, ".")}
	refuse := func(ignored bool, message string) {
		problem.Ignored, problem.Message = ignored, message
		r.report(problem)
	}
	if scope == Repo && (e.path[0] == keysSection || e.path[0] == reposTable || e.isCredential()) {
		refuse(true, fmt.Sprintf("%.100s is ignored: only the user may set it", problem.Key))
		return nil, "", false
	}
	row, err := r.row(problem.Key)
	if err == nil {
		err = row.allows(scope)
	}
	if err != nil {
		refuse(row != nil && scope == Repo, err.Error())
		return nil, "", false
	}
	if text, err = row.check(e.value); err != nil {
		refuse(false, err.Error())
		return row, "", false
	}
	if scope == Repo && row.Strictest != "" && text != row.Strictest {
		refuse(true, fmt.Sprintf("%s = %s is ignored: a repository may only set it to %s", row.Name, text, row.Strictest))
		return nil, "", false
	}
	return row, text, true
}

func (k Key) allows(scope Scope) error {
	switch {
	case slices.Contains(k.Scopes, scope):
		return nil
	case scope == Repo:
		return fmt.Errorf("%s is ignored: only the user may set it", k.Name)
	case scope == UserRepo:
		return fmt.Errorf("%s holds for every repository; set it without -C, or under [%s]", k.Name, k.Section())
	}
	return fmt.Errorf(`%s belongs to one repository; set it with cb config set -C REPO, or under [repos."<location>".%s]`, k.Name, k.Section())
}

func (r *resolution) apply(f File, scope Scope, e entry) {
	place := Place{f.Name, e.line}
	if row, text, ok := r.vet(f, scope, e); ok {
		r.applied++
		row.Value, row.Source, row.Place, row.order = text, scope, place, r.applied
	} else if row != nil {
		row.tighten(place)
	}
}

// lock applies a repository's list of locks. A lock holds only a value that the same file has set.
func (r *resolution) lock(f File, locks entry) {
	names := locks.items
	if locks.shape != list && locks.text != "" {
		names = []string{locks.text}
	}
	for _, name := range names[:min(len(names), maxProblems)] {
		problem := Problem{Place: Place{f.Name, locks.line}, Key: name, Ignored: true}
		switch row, err := r.row(name); {
		case err != nil:
			problem.Message, problem.Ignored = err.Error(), false
		case !row.Lockable:
			problem.Message = fmt.Sprintf("the lock on %.100s is ignored: it cannot be locked", name)
		case row.Source != Repo:
			problem.Message = fmt.Sprintf("the lock on %s is ignored: the file does not set it to %s", name, cmp.Or(row.Strictest, "a value"))
		default:
			row.Locked = true
			continue
		}
		r.report(problem)
	}
}
