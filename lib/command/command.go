// Package command is the one table of what the user can do in a window. Key bindings, the omnibar, the help screen, the
// settings and the manual's key table all come from it.
package command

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
	Fetch          ID = "fetch"
	Reload         ID = "reload"

	Since          ID = "since-my-review"
	Rounds         ID = "compare-rounds"
	BeforeAndAfter ID = "before-and-after"
	NextCommit     ID = "next-commit"
	PreviousCommit ID = "previous-commit"
	Commits        ID = "commits"
	CommitMessage  ID = "commit-message"
	WholeChange    ID = "whole-change"
	FollowMove     ID = "follow-move"
	Uncommitted    ID = "uncommitted"

	Destination      ID = "destination"
	DestinationPanel ID = "destination-panel"
	Export           ID = "export"
	Inbox            ID = "inbox"
	Attach           ID = "attach"
	Detach           ID = "detach"
	Visit            ID = "visit"

	Removed    ID = "removed-lines"
	Fold       ID = "fold"
	Split      ID = "side-by-side"
	Whitespace ID = "ignore-whitespace"
	Wrap       ID = "wrap"
	Render     ID = "render"
	Pictures   ID = "pictures"
	Blame      ID = "blame"
	Bytes      ID = "bytes"
	Theme      ID = "theme"

	FindFile       ID = "find-file"
	FindSymbol     ID = "find-symbol"
	Definition     ID = "definition"
	References     ID = "references"
	Hover          ID = "hover"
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

	Comment        ID = "comment"
	CommentFile    ID = "comment-on-file"
	CommentSymbol  ID = "comment-on-symbol"
	Suggest        ID = "suggest"
	Reply          ID = "reply"
	Edit           ID = "edit"
	Resolve        ID = "resolve"
	Flag           ID = "flag"
	Delete         ID = "delete"
	Viewed         ID = "viewed"
	NextThread     ID = "next-thread"
	PreviousThread ID = "previous-thread"
	Threads        ID = "threads"
	Submit         ID = "submit"
	Post           ID = "post-replies"
	MoveDraft      ID = "move-draft"
	Discard        ID = "discard-draft"
	Reviews        ID = "reviews"
	Panel          ID = "review-panel"
	Restore        ID = "restore-backup"

	Run          ID = "run"
	Rerun        ID = "run-again"
	StopRun      ID = "stop-run"
	Index        ID = "index"
	StopIndexing ID = "stop-indexing"
	AutoIndex    ID = "auto-index"
	CiteRun      ID = "cite-run"
	Sandbox      ID = "sandbox"
	Network      ID = "network"
	AllowHost    ID = "allow-host"
	StartSandbox ID = "start-sandbox"
	StopSandbox  ID = "stop-sandbox"
	AnswerAgent  ID = "answer-agent"

	Preview           ID = "preview"
	CopyPreview       ID = "copy-preview"
	StartDevcontainer ID = "start-devcontainer"
	DevcontainerLog   ID = "devcontainer-log"

	Select      ID = "select"
	Copy        ID = "copy"
	CopyAddress ID = "copy-address"

	Focus       ID = "focus"
	ChangedOnly ID = "changed-only"
	Sidebar     ID = "sidebar"
	Files       ID = "files"
	Symbols     ID = "symbols"
	Outline     ID = "outline"
	Results     ID = "results"
	Wider       ID = "widen-sidebar"
	Narrower    ID = "narrow-sidebar"
	NewTab      ID = "new-tab"
	NextTab     ID = "next-tab"
	PreviousTab ID = "previous-tab"
	CloseTab    ID = "close-tab"
	Settings    ID = "settings"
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
	// Keys holds its default bindings, separated by bars. The keys of a sequence are separated by spaces.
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
		{Fetch, "g F", "fetch from the remote"},
		{Reload, "R", "reload the branches"},
	}},
	{"Review", []Command{
		{Comment, "c", "comment on line or selection"},
		{CommentFile, "C", "comment on the file"},
		{CommentSymbol, "g C", "comment on the definition"},
		{Suggest, "S", "suggest a replacement"},
		{Viewed, "space", "viewed, then next unviewed"},
		{NextThread, ")", "next thread, across files"},
		{PreviousThread, "(", "previous thread"},
		{Reply, "r", "reply"},
		{Edit, "e", "edit the comment"},
		{Resolve, "o", "resolve or reopen"},
		{Flag, "F", "change the thread's flag"},
		{Delete, "X", "delete or retract"},
		{Threads, "A", "list all threads"},
		{Panel, "P", "show or hide the review"},
		{Submit, "ctrl-s", "summary, verdict and submit"},
		{MoveDraft, "M", "move the draft to a new head"},
		{Reviews, "g R", "this repository's reviews"},
		{Post, "", "post pending replies"},
		{Discard, "", "put the draft away"},
		{Restore, "", "restore the store"},
	}},
	{"Rounds and commits", []Command{
		{Since, "u", "since my last review"},
		{Rounds, "U", "compare two rounds"},
		{BeforeAndAfter, "a", "a thread's before and after"},
		{NextCommit, "+|=", "next commit"},
		{PreviousCommit, "-", "previous commit"},
		{Commits, "g L", "list the change's commits"},
		{CommitMessage, "g M", "the commit's whole message"},
		{WholeChange, "g a", "back to the whole change"},
		{FollowMove, "g m", "other end of moved code"},
		{Uncommitted, "g u", "review uncommitted work"},
	}},
	{"Pull requests", []Command{
		{Destination, "g P", "the pull request's tab"},
		{DestinationPanel, "g D", "the pull request's panel"},
		{Export, "E", "export to the pull request"},
		{Inbox, "g i", "pull requests to review"},
		{Attach, "", "attach a pull request"},
		{Detach, "", "detach the pull request"},
		{Visit, "", "pull request in a browser"},
	}},
	{"View", []Command{
		{Removed, "d", "removed lines"},
		{Fold, "z", "fold unchanged lines"},
		{Split, "s", "side by side"},
		{Whitespace, "i", "ignore whitespace"},
		{Wrap, "W", "wrap long lines"},
		{Render, "m", "render Markdown"},
		{Pictures, "I", "let a page's pictures load"},
		{Blame, "B", "blame the current line"},
		{Bytes, "", "the file's undecoded bytes"},
		{Theme, "", "switch light and dark"},
	}},
	{"Find", []Command{
		{FindFile, "ctrl-p", "find a file"},
		{FindSymbol, "ctrl-t", "find a symbol"},
		{Definition, "g d|f12", "go to the definition"},
		{References, "g r|shift-f12", "list the references"},
		{Hover, "K", "signature and documentation"},
		{Search, "ctrl-f", "search the repository"},
		{NextResult, "g n|f4", "next result"},
		{PreviousResult, "g p|shift-f4", "previous result"},
		{Find, "/", "find in the file"},
		{FindWord, "*", "find the word at the cursor"},
		{FindNext, "n", "next match"},
		{FindPrevious, "N", "previous match"},
		{Omnibar, ":", "addresses and commands"},
		{Back, "ctrl-o|H|alt-left", "back"},
		{Forward, "L|alt-right", "forward"},
	}},
	{"Sandbox", []Command{
		{Run, "!", "run a command in the sandbox"},
		{Rerun, ".", "run the command again"},
		{StopRun, "g k", "stop the run"},
		{Sandbox, "g x", "the sandbox and its runs"},
		{Network, "g N", "hosts the sandbox asked for"},
		{Preview, "g v", "open a port in the browser"},
		{CopyPreview, "g y", "copy a port's address"},
		{DevcontainerLog, "g e", "the devcontainer's log"},
		{Index, "g I", "index the projects"},
		{StopIndexing, "", "stop indexing"},
		{AutoIndex, "", "index on opening, or not"},
		{CiteRun, "", "cite the run in the draft"},
		{AllowHost, "", "allow a host"},
		{AnswerAgent, "ctrl-q|f2", "answer an agent's question"},
		{StartSandbox, "", "start the sandbox"},
		{StopSandbox, "", "stop the sandbox"},
		{StartDevcontainer, "", "start the devcontainer"},
	}},
	{"Copy", []Command{
		{Select, "v|V", "select lines"},
		{Copy, "y", "copy the line or selection"},
		{CopyAddress, "Y", "copy path:line"},
	}},
	{"Move", []Command{
		{Down, "j|down", "down"},
		{Up, "k|up", "up"},
		{Left, "h|left", "left; close a folder"},
		{Right, "l|right", "right; open a folder"},
		{WordNext, "w", "next word"},
		{WordPrevious, "b", "previous word"},
		{LineStart, "0|^|home", "start of the line"},
		{LineEnd, "$|end", "end of the line"},
		{Top, "g g", "top"},
		{Bottom, "G", "bottom; 42G goes to line 42"},
		{HalfDown, "ctrl-d", "half a page down"},
		{HalfUp, "ctrl-u", "half a page up"},
		{PageDown, "pgdn", "a page down"},
		{PageUp, "pgup|ctrl-b", "a page up"},
		{ScrollDown, "ctrl-e", "scroll down"},
		{ScrollUp, "ctrl-y", "scroll up"},
	}},
	{"Window", []Command{
		{Focus, "tab|shift-tab", "move the focus"},
		{ChangedOnly, "f", "changed files only"},
		{Sidebar, "T", "show or hide the sidebar"},
		{Files, "g f", "the files"},
		{Symbols, "g s", "the change by symbol"},
		{Outline, "g o", "the file's outline"},
		{Results, "g l", "the list of results"},
		{Wider, ">", "widen the sidebar"},
		{Narrower, "<", "narrow the sidebar"},
		{NewTab, "t", "open in a new tab"},
		{NextTab, "g t", "next tab"},
		{PreviousTab, "g T", "previous tab"},
		{CloseTab, "x", "close the tab"},
		{Settings, ",", "settings"},
		{Welcome, "g w", "recent repositories"},
		{Help, "?|f1", "help"},
		{Close, "esc", "close or clear; never quits"},
		{Redraw, "ctrl-l", "redraw the screen"},
		{Suspend, "ctrl-z", "suspend"},
		{Quit, "q|ctrl-c", "quit"},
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
