// Package files is the pane that shows the head's tree with the changes marked in it.
package files

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// A Pane is a tree with some folders open.
type Pane struct {
	set         *changeset.Set
	current     api.Path // the file being read
	marks       changeset.Marks
	changedOnly bool
	// opened holds the folders that were opened or closed on purpose. The rest are open if they hold a change.
	opened map[api.Path]bool

	rows []row
	list scroll.List
}

// A row is a file, or a folder together with those above it that hold nothing else.
type row struct {
	node  *changeset.Node
	label string
	depth int
}

// New returns an empty pane.
func New() *Pane { return &Pane{opened: map[api.Path]bool{}} }

// Reset forgets the files and the open folders, and keeps the filter.
func (p *Pane) Reset() { *p = Pane{opened: map[api.Path]bool{}, changedOnly: p.changedOnly} }

// Show sets the files, their marks and the one that is being read, and moves to that one if it is new.
func (p *Pane) Show(set *changeset.Set, current api.Path, marks changeset.Marks) {
	if p.marks = marks; set == p.set && current == p.current {
		return
	}
	target := p.selectedPath()
	if current != p.current || target == "" || p.set.Find(current) == nil {
		target = current
	}
	stale := set != p.set
	p.set, p.current = set, current
	if file := set.Find(target); file != nil {
		for folder := file.Parent; folder != nil; folder = folder.Parent {
			if !p.isOpen(folder) {
				p.opened[folder.Path], stale = true, true
			}
		}
	}
	if stale || p.filtering() {
		p.flatten()
	}
	p.moveTo(target)
}

// SetChangedOnly chooses between the whole tree and the changed files.
func (p *Pane) SetChangedOnly(only bool) { p.rebuild(func() { p.changedOnly = only }) }

// ToggleChangedOnly switches between the whole tree and the changed files.
func (p *Pane) ToggleChangedOnly() { p.SetChangedOnly(!p.changedOnly) }

// ChangedOnly reports whether unchanged files are left out.
func (p *Pane) ChangedOnly() bool { return p.filtering() }

func (p *Pane) filtering() bool { return p.changedOnly && p.set != nil && len(p.set.Changed) > 0 }

func (p *Pane) rebuild(change func()) {
	selected := p.selectedPath()
	change()
	p.flatten()
	if !p.moveTo(selected) {
		p.moveTo(p.current)
	}
}

func (p *Pane) selectedPath() api.Path {
	if len(p.rows) == 0 {
		return ""
	}
	return p.rows[p.list.Cursor].node.Path
}

// Selected returns the file under the cursor, or the changed files in the folder there.
func (p *Pane) Selected() (paths []api.Path) {
	selected := p.selectedPath()
	if selected == "" {
		return nil
	} else if !p.set.Find(selected).IsFolder() {
		return []api.Path{selected}
	}
	for _, node := range p.set.Changed {
		if strings.HasPrefix(string(node.Path), string(selected)) {
			paths = append(paths, node.Path)
		}
	}
	return paths
}

func (p *Pane) moveTo(path api.Path) bool {
	i := slices.IndexFunc(p.rows, func(r row) bool { return r.node.Path == path })
	if i >= 0 {
		p.list.MoveTo(i)
	}
	return i >= 0
}

func (p *Pane) isOpen(folder *changeset.Node) bool {
	if open, ok := p.opened[folder.Path]; ok {
		return open
	}
	return folder.Changed > 0 || folder.Parent == nil
}

func (p *Pane) children(folder *changeset.Node) []*changeset.Node {
	if !p.filtering() {
		return folder.Children
	}
	return slices.DeleteFunc(slices.Clone(folder.Children), func(n *changeset.Node) bool { return n.Changed == 0 })
}

func (p *Pane) flatten() {
	if p.rows = p.rows[:0]; p.set != nil {
		p.addChildren(p.set.Root, 0)
	}
	p.list.SetRows(len(p.rows))
}

func (p *Pane) addChildren(folder *changeset.Node, depth int) {
	for _, n := range p.children(folder) {
		label := n.Name
		for only := p.children(n); len(only) == 1 && only[0].IsFolder(); only = p.children(n) {
			n, label = only[0], label+"/"+only[0].Name
		}
		if p.rows = append(p.rows, row{n, label, depth}); n.IsFolder() && p.isOpen(n) {
			p.addChildren(n, depth+1)
		}
	}
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	if len(p.rows) == 0 {
		return nil, false
	}
	switch node := p.rows[p.list.Cursor].node; call.ID {
	case command.Activate:
		return p.activate(false), true
	case command.NewTab:
		return p.activate(true), true
	case command.Right:
		if !node.IsFolder() || !p.isOpen(node) {
			return p.activate(false), true
		}
		p.list.MoveTo(p.list.Cursor + 1)
	case command.Left:
		if node.IsFolder() && p.isOpen(node) {
			return p.activate(false), true
		}
		for node = node.Parent; node != nil && !p.moveTo(node.Path); {
			node = node.Parent
		}
	case command.Copy, command.CopyAddress:
		return intent.Copy{Text: node.Path.Quoted(), What: node.Path.Quoted()}, true
	default:
		return nil, p.list.Do(call)
	}
	return nil, true
}

func (p *Pane) activate(newTab bool) intent.Intent {
	node := p.rows[p.list.Cursor].node
	if !node.IsFolder() {
		return intent.Open{Place: intent.Place{Path: node.Path}, NewTab: newTab}
	}
	p.rebuild(func() { p.opened[node.Path] = !p.isOpen(node) })
	return nil
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m) {
		return nil
	}
	return p.activate(m.Action == input.MiddleClick)
}
