package review

import (
	"cmp"
	"context"

	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Keep implements api.StoreKeep. It does not ask whether the target still exists: the text is worth keeping either way.
func (s *Service) Keep(ctx context.Context, p api.KeepParams) (err error) {
	u := record.Unsent{Unsent: p.Unsent}
	if err := cmp.Or(checkSubject(p.Subject), checkUnsent(u.Unsent)); err != nil {
		return err
	}
	var place record.Thread
	placed := u.Purpose == api.ForThread || u.Anchor.Path != ""
	if placed {
		place, err = s.placeFor(ctx, p.Subject, u.Anchor, u.Key, p.From)
		if placed = err == nil; !placed && u.Purpose == api.ForThread {
			return err
		}
	}
	return s.edit(ctx, api.Write{Subject: p.Subject}, nil, func(e *edit) error {
		draft, err := e.draft()
		if err != nil {
			return err
		}
		old := e.Tx.Unsent(u.Key)
		u.Review, u.Updated = draft.ID, e.now
		if placed {
			if u.Place = old.Place; place.ID == "" || place.ID != old.Place || old.Review != draft.ID {
				fresh := place
				fresh.ID, fresh.Review = api.NewID(), draft.ID
				e.AddThread(fresh)
				u.Place = fresh.ID
			}
		}
		e.PutUnsent(u)
		if old.Place != u.Place {
			e.DeleteThread(old.Place)
		}
		e.emptied = append(e.emptied, old.Review)
		return nil
	})
}

func checkUnsent(u api.Unsent) error {
	var aim error
	switch u.Purpose {
	case api.ForReply, api.ForEdit:
		aim = checkID("target", u.Target)
	case api.ForThread, api.ForSummary:
		aim = checkSize("target", u.Target, api.MaxName)
	default:
		aim = invalid("unsent text is for a thread, a reply, an edit or a summary, not %.40q", u.Purpose)
	}
	return cmp.Or(aim, checkID("key", u.Key), checkText(u.Body, u.Suggestion, api.MaxUnsent), checkChoice("flag", u.Flag, api.Flags()))
}

// Forget implements api.StoreForget.
func (s *Service) Forget(ctx context.Context, p api.ForgetParams) error {
	return s.edit(ctx, api.Write{}, nil, func(e *edit) error {
		e.forget(p.Key)
		return nil
	})
}

// SaveResume implements api.StoreSaveResume. No state shows it, so it wakes no watcher.
func (s *Service) SaveResume(_ context.Context, p api.ResumeParams) error {
	if len(p.Resume.Tabs) > api.MaxTabs {
		return wire.Errorf(wire.Limit, "%d tabs are over the limit of %d; close some", len(p.Resume.Tabs), api.MaxTabs)
	}
	err := checkSubject(p.Subject)
	for _, tab := range p.Resume.Tabs {
		err = cmp.Or(err, checkSide(tab.Side))
	}
	if err != nil {
		return err
	}
	return s.store.Write(func(raw *database.Tx) error {
		tx := record.Tx{Tx: raw}
		if reviews := tx.ReviewsOf(p.Subject); len(reviews) > 0 {
			tx.PutResume(reviews[len(reviews)-1].ID, p.Resume)
		}
		return nil
	})
}

// Resume implements api.StoreResume.
func (s *Service) Resume(_ context.Context, subject api.Subject) (resume api.Resume, err error) {
	err = s.read(func(tx record.Tx) {
		resume = api.Resume{}
		for _, r := range tx.ReviewsOf(subject) {
			if later := tx.Resume(r.ID); len(later.Tabs) > 0 {
				resume = later
			}
		}
	})
	return resume, err
}
