package command

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
	"code-browser/lib/safetext"
	"code-browser/lib/transcript"
)

func runs() *cobra.Command {
	return define(&cobra.Command{
		Use:     "runs [CITATION]",
		Short:   "List the runs that the change's reviews cite, or print the output of one",
		Example: "  cb run --cite -- go test ./...\n  cb review runs\n  cb review runs p4xq | grep FAIL",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		if len(c.args) == 0 {
			c.noteEarlier(v)
			return cmp.Or(cli.Print(c.Command, report.CitationRow, v.Citations...), c.caveat(v.Store))
		}
		id, err := v.citation(c.args[0])
		if err != nil {
			return err
		}
		run, err := api.StoreCitation.Call(c.ctx, c.client, api.CitationParams{Citation: id})
		switch {
		case err != nil:
		case c.option("json") == "true":
			err = cli.WriteJSON(c.OutOrStdout(), run)
		default:
			_, err = io.WriteString(c.OutOrStdout(), safetext.Block(transcript.Text(run.Output)))
		}
		return err
	})
}

func uncite() *cobra.Command {
	return writer(&cobra.Command{
		Use:     "uncite CITATION",
		Short:   "Remove a cited run from the draft",
		Example: "  cb review uncite p4xq",
	}, func(c *call) error {
		v, err := c.view()
		if err != nil {
			return err
		}
		id, err := v.citation(c.args[0])
		if err != nil {
			return err
		}
		return send(c, api.StoreUncite, api.UnciteParams{Write: c.write(v), Citation: id}, "removed the citation "+gitid.Short(id))
	})
}

func (v view) citation(prefix string) (string, error) {
	var ids []string
	for _, c := range v.Citations {
		ids = append(ids, c.ID)
	}
	return expand("citation", prefix, ids)
}
