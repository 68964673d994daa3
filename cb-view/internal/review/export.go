package review

import (
	"context"
	"fmt"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/pane/export"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
)

// Both outlast the subject: an export goes on while the user looks at something else.
const planJob, exportJob = "plan", "export"

// Export returns the dialog of the export that is under way, or else one that plans the next. It may be nil.
func (d *Desk) Export() *export.Dialog {
	if d.run.Running(exportJob) {
		d.exporting.Hidden = false
		return d.exporting
	} else if !d.NeedDestination() {
		return nil
	}
	subject := d.subject.Whole()
	dialog := &export.Dialog{To: d.overlay.Destination, OnClose: func() { d.run.Cancel(planJob) }}
	dialog.OnPlan = func() { d.plan(dialog, subject) }
	dialog.OnSend = func(plan api.Plan) { d.send(dialog, api.ExportParams{Subject: subject, Plan: plan.ID}) }
	dialog.OnStop = func() { d.run.Cancel(exportJob) }
	dialog.OnPlan()
	return dialog
}

// plan waits its turn among the writes, so that the plan holds all that the user has done.
func (d *Desk) plan(dialog *export.Dialog, subject api.Subject) {
	client := d.client
	d.enqueue(write{
		send: func(context.Context) (api.Written, error) { return api.Written{}, nil },
		done: func(api.Written, error) {
			effect.Run(d.run, effect.Job{Key: planJob},
				func(ctx context.Context) (api.Plan, error) { return api.StorePlan.Call(ctx, client, subject) }, dialog.Planned)
		},
	})
}

func (d *Desk) send(dialog *export.Dialog, params api.ExportParams) {
	client := d.client
	d.exporting = dialog
	effect.Stream(d.run, effect.Job{Key: exportJob},
		func(ctx context.Context, send func(api.Progress) error) (api.Exported, error) {
			return api.StoreExport.Call(ctx, client, params, send)
		},
		dialog.Advance,
		func(done api.Exported, err error) {
			switch dialog.Finished(done, err); {
			case !dialog.Hidden:
			case err != nil:
				d.space.Fail(fmt.Errorf("the export stopped: %w", err))
			case len(done.Losses) > 0:
				d.space.Say("Exported, with " + phrase.Count(len(done.Losses), "change") + " of plan: " + done.Losses[0])
			default:
				d.space.Say("Exported to " + done.URL)
			}
		})
}
