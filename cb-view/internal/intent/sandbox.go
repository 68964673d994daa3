package intent

import "code-browser/lib/api"

// Execute runs a line of shell in the sandbox.
type Execute string

// ShowRun opens the tab of the window's run with this number.
type ShowRun int

// ShowCitation opens a tab on the cited run with this id.
type ShowCitation string

// Answer answers the open question of a kind.
type Answer struct {
	Kind api.QuestionKind
	Yes  bool
}

// Allow adds a rule to the proxy's allow-list.
type Allow string

func (Execute) intent()      {}
func (ShowRun) intent()      {}
func (ShowCitation) intent() {}
func (Answer) intent()       {}
func (Allow) intent()        {}
