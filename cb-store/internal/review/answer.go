package review

import (
	"cmp"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// answer is extend for a thread on a forge. What it adds belongs to no review, and waits for an export.
func (e *edit) answer(t remote.Thread, destination string, entry fold.Entry) error {
	entry.ID, entry.Author, entry.Created = e.ID, e.Author, e.now
	switch entry.Kind {
	case fold.Comment:
		if err := checkSuggestion(entry.Content, t.Kind, t.Side); err != nil {
			return err
		}
	case fold.Resolve, fold.Reopen:
		if e.DeleteWish(t.ID); (entry.Kind == fold.Resolve) == (t.State == api.ThreadResolved) {
			return nil
		}
	default:
		return invalid("a thread on a forge takes replies and resolves, and no flag; say it in a reply")
	}
	e.PutAnswer(record.Answer{Entry: entry, Destination: destination})
	return nil
}

// reword is Edit for an answer.
func (e *edit) reword(a record.Answer, content api.Content) error {
	t, _ := e.RemoteThread(a.Thread)
	_, begun := e.Attempts(a.Destination)[a.ID]
	if err := cmp.Or(checkContent(content, ""), checkSuggestion(content, t.Kind, t.Side), e.mayChange(a, begun)); err != nil {
		return err
	}
	a.Content = content
	e.PutAnswer(a)
	return nil
}

// withdraw is Retract for an answer. The next export takes it out of a review that one which stopped has left.
func (e *edit) withdraw(a record.Answer) error {
	_, begun := e.Attempts(a.Destination)[a.ID]
	problem, _ := e.Unfinished(a.Destination)
	e.DeleteAnswer(a.ID)
	return e.mayChange(a, begun && problem == "")
}

func (e *edit) mayChange(a record.Answer, onItsWay bool) error {
	switch _, sent := e.Links(a.Destination)[a.ID]; {
	case sent:
		return wire.Errorf(wire.Conflict, "that reply has been sent; change it at %s", a.Destination)
	case onItsWay:
		return wire.Errorf(wire.Conflict, "that reply may have been sent; finish the export first")
	case e.Overtaken(e.Write.Rev, e.Writer, a.ID):
		return stale("the reply")
	}
	e.touch("", a.ID)
	return nil
}
