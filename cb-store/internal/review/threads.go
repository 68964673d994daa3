package review

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Comment implements api.StoreComment.
func (s *Service) Comment(ctx context.Context, p api.CommentParams) (api.Written, error) {
	if err := cmp.Or(checkWrite(p.Write), checkContent(p.Content, p.Flag)); err != nil {
		return api.Written{}, err
	}
	// A repeat must get its answer even if the place can no longer be had, so that failure waits its turn.
	t, misplaced := s.placeFor(ctx, p.Subject, p.Anchor, p.Unsent)
	what := api.CommentParams{Content: p.Content, Anchor: p.Anchor, Flag: p.Flag}
	return write(ctx, s, p.Write, "comment", what, func(e *edit) error {
		if err := cmp.Or(misplaced, checkSuggestion(p.Content, t.Kind, t.Side)); err != nil {
			return err
		}
		draft, err := e.draft()
		if err != nil {
			return err
		}
		t.ID, t.Review = e.ID, draft.ID
		e.AddThread(t)
		e.add(draft.ID, fold.Entry{Thread: t.ID, Kind: fold.Comment, Content: p.Content, Flag: p.Flag})
		return nil
	})
}

// Reply implements api.StoreReply.
func (s *Service) Reply(ctx context.Context, p api.ReplyParams) (api.Written, error) {
	if err := checkContent(p.Content, ""); err != nil {
		return api.Written{}, err
	}
	return s.extend(ctx, p.Write, fold.Entry{Thread: p.Thread, Kind: fold.Comment, Content: p.Content})
}

// Resolve implements api.StoreResolve.
func (s *Service) Resolve(ctx context.Context, p api.ResolveParams) (api.Written, error) {
	if p.Reopen {
		return s.extend(ctx, p.Write, fold.Entry{Thread: p.Thread, Kind: fold.Reopen})
	}
	return s.extend(ctx, p.Write, fold.Entry{Thread: p.Thread, Kind: fold.Resolve})
}

// Flag implements api.StoreFlag.
func (s *Service) Flag(ctx context.Context, p api.FlagParams) (api.Written, error) {
	if err := checkChoice("flag", p.Flag, api.Flags()); err != nil {
		return api.Written{}, err
	}
	return s.extend(ctx, p.Write, fold.Entry{Thread: p.Thread, Kind: fold.Flag, Flag: p.Flag})
}

// extend adds an entry to a thread, unless it would only say what is already so.
func (s *Service) extend(ctx context.Context, w api.Write, entry fold.Entry) (api.Written, error) {
	what := api.CommentParams{Write: api.Write{ID: entry.Thread}, Content: entry.Content, Flag: entry.Flag}
	return write(ctx, s, w, string(entry.Kind), what, func(e *edit) error {
		if t, destination := e.RemoteThread(entry.Thread); destination != "" {
			return e.answer(t, destination, entry)
		}
		t, entries, err := e.thread(entry.Thread)
		if err = cmp.Or(err, checkSuggestion(entry.Content, t.Kind, t.Side)); err != nil {
			return err
		}
		before, after := fold.Thread(api.Thread{}, entries, ""), fold.Thread(api.Thread{}, append(entries, entry), "")
		if e.touch(t.Review); entry.Kind == fold.Comment || before.State != after.State || before.Flag != after.Flag {
			e.add(e.carrier(t), entry)
		}
		return nil
	})
}

// Edit implements api.StoreEdit.
func (s *Service) Edit(ctx context.Context, p api.EditParams) (api.Written, error) {
	return write(ctx, s, p.Write, "edit", api.EditParams{Comment: p.Comment, Content: p.Content}, func(e *edit) error {
		if a := e.Answer(p.Comment); a.Kind == fold.Comment {
			return e.reword(a, p.Content)
		}
		t, folded, comment, err := e.comment(p.Comment)
		if err != nil {
			return err
		}
		if comment.ID != t.ID {
			folded.Flag = ""
		}
		if err := cmp.Or(checkContent(p.Content, folded.Flag), checkSuggestion(p.Content, t.Kind, t.Side)); err != nil {
			return err
		}
		if comment.Pending() {
			e.Reword(comment.ID, p.Content)
		} else {
			e.add(e.carrier(t), fold.Entry{Thread: t.ID, Kind: fold.Edit, Target: comment.ID, Content: p.Content})
		}
		return nil
	})
}

// Retract implements api.StoreRetract.
func (s *Service) Retract(ctx context.Context, p api.RetractParams) (api.Written, error) {
	return write(ctx, s, p.Write, "retract", p.Comment, func(e *edit) error {
		if a := e.Answer(p.Comment); a.Kind == fold.Comment {
			return e.withdraw(a)
		}
		t, folded, comment, err := e.comment(p.Comment)
		if err != nil {
			return err
		}
		othersStand := slices.ContainsFunc(folded.Comments, func(c api.Comment) bool { return c.ID != comment.ID && !c.Retracted })
		switch {
		case comment.Pending() && comment.Review == t.Review && !othersStand:
			e.DeleteThread(t.ID)
		case comment.Pending() && comment.ID != t.ID:
			e.DeleteEntry(comment.ID)
		default:
			// The first comment stays as a stub for its replies, without words that were never posted.
			e.Reword(comment.ID, api.Content{})
			e.add(e.carrier(t), fold.Entry{Thread: t.ID, Kind: fold.Retract, Target: comment.ID})
		}
		e.emptied = append(e.emptied, comment.Review)
		return nil
	})
}

// Post implements api.StorePost.
func (s *Service) Post(ctx context.Context, w api.Write) (api.Written, error) {
	earlier, err := s.otherRounds(ctx, w.Subject)
	if err != nil {
		return api.Written{}, err
	}
	return write(ctx, s, w, "post", wire.None{}, func(e *edit) error {
		for _, round := range earlier {
			e.PostLoose(round.Review, e.now)
		}
		for _, r := range e.ReviewsOf(e.Subject) {
			e.PostLoose(r.ID, e.now)
		}
		return nil
	})
}

// add appends the write's entry, to be posted with a draft or, if that is empty, on its own.
func (e *edit) add(draft string, entry fold.Entry) {
	entry.ID, entry.Review, entry.Author, entry.Created = e.ID, draft, e.Author, e.now
	e.AddEntry(entry)
	if draft != "" {
		e.touch(draft, touchedContent)
	}
}

// carrier returns the draft that will post what is added to a thread, if there is one.
func (e *edit) carrier(t record.Thread) string {
	if e.Review(t.Review).Status == api.ReviewDraft {
		return t.Review
	}
	// A draft that held only the text that is now being sent does not count.
	for _, draft := range e.emptied {
		e.Prune(draft)
	}
	return e.Draft(e.Subject).ID
}

func (e *edit) thread(id string) (record.Thread, []fold.Entry, error) {
	t, entries := e.Thread(id), e.Entries(id)
	if len(entries) == 0 || e.Review(t.Review).Status == api.ReviewDiscarded {
		return t, nil, wire.Errorf(wire.NotFound, "there is no thread %.80q; cb review threads lists them", id)
	}
	return t, entries, nil
}

// comment finds a comment that the write may overwrite, along with its thread.
func (e *edit) comment(id string) (t record.Thread, folded api.Thread, comment fold.Entry, err error) {
	if comment = e.Entry(id); comment.Kind != fold.Comment {
		return t, folded, comment, wire.Errorf(wire.NotFound, "there is no comment %.80q; cb review show lists them", id)
	}
	t, entries, err := e.thread(comment.Thread)
	folded = fold.Thread(api.Thread{}, entries, "")
	switch {
	case err != nil:
	case e.Overtaken(e.Write.Rev, e.Writer, id):
		err = stale("the comment")
	case slices.ContainsFunc(folded.Comments, func(c api.Comment) bool { return c.ID == id && c.Retracted }):
		err = wire.Errorf(wire.Conflict, "the comment %s has been retracted; write a reply instead", id)
	case !comment.Pending() && comment.Author != e.Author:
		err = wire.Errorf(wire.Denied, "%s posted that comment, and only they can change it; write a reply instead", comment.Author)
	case comment.Pending() && comment.Review != "":
		e.touch(comment.Review, id, touchedContent)
	default:
		e.touch(t.Review, id)
	}
	return t, folded, comment, err
}
