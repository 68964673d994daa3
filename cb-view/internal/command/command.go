// Package command is the one table of what the user can do. Key bindings, the omnibar, the help screen and the
// manual's key table all come from it.
package command

import (
	"slices"
	"strings"
)

// An ID names a command. It is also what the user types in the omnibar.
type ID string

// The commands.
const (
	Down         ID = "down"
	Up           ID = "up"
	Left         ID = "left"
	Right        ID = "right"
	WordNext     ID = "next-word"
	WordPrevious ID = "previous-word"
	LineStart    ID = "line-start"
	LineEnd      ID = "line-end"
	Top          ID = "top"
	Bottom       ID = "bottom"
	HalfDown     ID = "half-page-down"
	HalfUp       ID = "half-page-up"
	PageDown     ID = "page-down"
	PageUp       ID = "page-up"
	ScrollDown   ID = "scroll-down"
	ScrollUp     ID = "scroll-up"

	NextChange     ID = "next-change"
	PreviousChange ID = "previous-change"
	NextFile       ID = "next-file"
	PreviousFile   ID = "previous-file"
	Activate       ID = "activate"
	Compare        ID = "compare"
	StopComparing  ID = "stop-comparing"
	Reload         ID = "reload"

	Removed    ID = "removed-lines"
	Fold       ID = "fold"
	Split      ID = "side-by-side"
	Whitespace ID = "ignore-whitespace"
	Wrap       ID = "wrap"
	Blame      ID = "blame"
	Theme      ID = "theme"

	FindFile       ID = "find-file"
	Search         ID = "search"
	Find           ID = "find"
	FindWord       ID = "find-word"
	FindNext       ID = "next-match"
	FindPrevious   ID = "previous-match"
	NextResult     ID = "next-result"
	PreviousResult ID = "previous-result"
	Omnibar        ID = "omnibar"
	Back           ID = "back"
	Forward        ID = "forward"

	Select      ID = "select"
	Copy        ID = "copy"
	CopyAddress ID = "copy-address"

	Focus       ID = "focus"
	ChangedOnly ID = "changed-only"
	Sidebar     ID = "sidebar"
	SidebarTab  ID = "sidebar-tab"
	Wider       ID = "widen-sidebar"
	Narrower    ID = "narrow-sidebar"
	NewTab      ID = "new-tab"
	NextTab     ID = "next-tab"
	PreviousTab ID = "previous-tab"
	CloseTab    ID = "close-tab"
	Welcome     ID = "welcome"
	Help        ID = "help"
	Close       ID = "close"
	Redraw      ID = "redraw"
	Suspend     ID = "suspend"
	Quit        ID = "quit"
)

// A Command is a row of the table.
type Command struct {
	ID ID
	// Keys holds its bindings, separated by commas. The keys of a sequence are separated by spaces.
	Keys string
	Help string
}

// A Group is commands that are listed together.
type Group struct {
	Title    string
	Commands []Command
}

// Table holds every command.
var Table = []Group{
	{"The change", []Command{
		{NextChange, "]", "next change, across files"},
		{PreviousChange, "[", "previous change"},
		{NextFile, "}", "next changed file"},
		{PreviousFile, "{", "previous changed file"},
		{Activate, "enter", "open, unfold, show old lines"},
		{Compare, "g c", "compare: pick head and base"},
		{StopComparing, "g b", "stop comparing and browse"},
		{Reload, "R", "reload the branches"},
	}},
	{"View", []Command{
		{Removed, "d", "removed lines"},
		{Fold, "z", "fold unchanged lines"},
		{Split, "s", "side by side"},
		{Whitespace, "i", "ignore whitespace"},
		{Wrap, "W", "wrap long lines"},
		{Blame, "B", "blame the current line"},
		{Theme, "", "switch light and dark"},
	}},
	{"Find", []Command{
		{FindFile, "ctrl-p", "find a file"},
		{Search, "ctrl-f", "search the repository"},
		{NextResult, "g n,f4", "next search result"},
		{PreviousResult, "g p,shift-f4", "previous search result"},
		{Find, "/", "find in the file"},
		{FindWord, "*", "find the word at the cursor"},
		{FindNext, "n", "next match"},
		{FindPrevious, "N", "previous match"},
		{Omnibar, ":", "addresses and commands"},
		{Back, "ctrl-o,H,alt-left", "back"},
		{Forward, "L,alt-right", "forward"},
	}},
	{"Copy", []Command{
		{Select, "v,V", "select lines"},
		{Copy, "y", "copy the line or selection"},
		{CopyAddress, "Y", "copy path:line"},
	}},
	{"Move", []Command{
		{Down, "j,down", "down"},
		{Up, "k,up", "up"},
		{Left, "h,left", "left; close a folder"},
		{Right, "l,right", "right; open a folder"},
		{WordNext, "w", "next word"},
		{WordPrevious, "b", "previous word"},
		{LineStart, "0,^,home", "start of the line"},
		{LineEnd, "$,end", "end of the line"},
		{Top, "g g", "top"},
		{Bottom, "G", "bottom; 42G goes to line 42"},
		{HalfDown, "ctrl-d", "half a page down"},
		{HalfUp, "ctrl-u", "half a page up"},
		{PageDown, "pgdn", "a page down"},
		{PageUp, "pgup,ctrl-b", "a page up"},
		{ScrollDown, "ctrl-e", "scroll down"},
		{ScrollUp, "ctrl-y", "scroll up"},
	}},
	{"Window", []Command{
		{Focus, "tab,shift-tab", "move the focus"},
		{ChangedOnly, "f", "changed files only"},
		{Sidebar, "e", "show or hide the sidebar"},
		{SidebarTab, "E", "next tab of the sidebar"},
		{Wider, ">", "widen the sidebar"},
		{Narrower, "<", "narrow the sidebar"},
		{NewTab, "t", "open in a new tab"},
		{NextTab, "g t", "next tab"},
		{PreviousTab, "g T", "previous tab"},
		{CloseTab, "x", "close the tab"},
		{Welcome, "g w", "recent repositories"},
		{Help, "?,f1", "help"},
		{Close, "esc", "close or clear; never quits"},
		{Redraw, "ctrl-l", "redraw the screen"},
		{Suspend, "ctrl-z", "suspend"},
		{Quit, "q,ctrl-c", "quit"},
	}},
}

// All returns the commands in the table's order.
func All() []Command {
	var all []Command
	for _, group := range Table {
		all = append(all, group.Commands...)
	}
	return all
}

// Bindings returns the command's keys as they are shown to the user, the main one first.
func (c Command) Bindings() []string {
	if c.Keys == "" {
		return []string{":" + string(c.ID)}
	}
	return strings.Split(strings.ReplaceAll(c.Keys, " ", ""), ",")
}

// Key returns the main key of the command, as it is shown to the user.
func (id ID) Key() string {
	for _, group := range Table {
		if i := slices.IndexFunc(group.Commands, func(c Command) bool { return c.ID == id }); i >= 0 {
			return group.Commands[i].Bindings()[0]
		}
	}
	return ""
}
