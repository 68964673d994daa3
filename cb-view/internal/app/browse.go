package app

import (
	"context"

	"code-browser/cb-view/internal/effect"
	"code-browser/lib/desktop"
)

// Browse implements window.Host. Where there is no browser, as over SSH, the address is copied.
func (a *app) Browse(address string) {
	repo := string(a.space.Subject.Repo.Location)
	a.space.Say("Opening " + address)
	effect.Run(a.run, effect.Job{Key: "browse"},
		func(context.Context) (struct{}, error) { return struct{}{}, desktop.Browse(address, repo) },
		func(_ struct{}, err error) {
			if err != nil {
				a.Copy(address)
				a.space.Say("Copied the address, as no browser opened: " + err.Error())
			}
		})
}
