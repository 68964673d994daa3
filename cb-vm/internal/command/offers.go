package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
)

// joinFlags are those that mean something to a sandbox that is open already.
var joinFlags = []string{"repo", "rev", "sandbox", "no-open", "json", "profile"}

// join previews ports of a sandbox that another program holds, or lists them all.
func (o *previewOptions) join(cmd *cobra.Command, ports []uint16) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(joinFlags, flag.Name) {
			err = cli.Usagef("--%s is for a new sandbox, which needs a command after --", flag.Name)
		}
	})
	p, badProfile := cli.Profile(cmd)
	if err = cmp.Or(err, badProfile); err != nil {
		return err
	}
	supervisor := launch.Connect(p, api.Lease{Kind: "command", Title: "cb preview"})
	defer supervisor.Close()
	ctx, client := cmd.Context(), supervisor.Client()
	dir, err := openargs.Directory(ctx, client, o.repo)
	if err != nil {
		return err
	}
	subject, err := api.GitOpen.Call(ctx, client, api.OpenParams{Repo: dir, Head: o.rev, Browse: true})
	if err != nil {
		return err
	}
	params := api.VMOffersParams{Repo: subject.Repo.Location}
	if o.rev != "" {
		params.Rev = subject.Head.Commit
	}
	offers, _, err := api.VMOffers.Collect(ctx, client, params)
	if err != nil {
		return err
	}
	offers = slices.DeleteFunc(offers, func(offer api.PreviewOffer) bool { return o.sandbox != "" && offer.Sandbox != o.sandbox })
	if len(ports) == 0 {
		return o.list(cmd, offers)
	} else if len(offers) == 0 {
		return o.noOffers()
	}
	for _, port := range ports {
		offer, err := pick(offers, port)
		if err != nil {
			return err
		}
		preview, err := api.VMPreviewOffered.Call(ctx, client, api.VMPreviewOfferedParams{Sandbox: offer.Sandbox, Port: port})
		if err != nil {
			return err
		}
		if !listens(offer, port) {
			note("nothing listens on port %d yet; the page waits for it", port)
		}
		note("the preview ends with the sandbox of %s at %.8s", offer.Holder, offer.Commit)
		if err := printPreview(cmd, preview); err != nil {
			return err
		}
		o.browse(cmd, preview.URL, subject.Repo.Location)
	}
	return nil
}

func (o *previewOptions) noOffers() error {
	if o.sandbox != "" || o.rev != "" {
		return errors.New("no window or cb shell has such a sandbox of this repository; cb preview alone lists what there is")
	}
	return errors.New("no window or cb shell has a sandbox of this repository; to start a server in a new one, use cb preview -- COMMAND")
}

func listens(offer api.PreviewOffer, port uint16) bool {
	return slices.ContainsFunc(offer.Ports, func(p api.SandboxPort) bool { return p.Port == port && p.Listening })
}

// pick never guesses between sandboxes, since a reviewer would take one commit's page for another's.
func pick(offers []api.PreviewOffer, port uint16) (api.PreviewOffer, error) {
	problem := fmt.Sprintf("several sandboxes listen on port %d", port)
	candidates := slices.DeleteFunc(slices.Clone(offers), func(offer api.PreviewOffer) bool { return !listens(offer, port) })
	if len(candidates) == 0 {
		problem, candidates = fmt.Sprintf("no sandbox listens on port %d yet", port), offers
	}
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	var names []string
	for _, offer := range candidates {
		names = append(names, fmt.Sprintf("%s (%s at %.8s)", offer.Sandbox, offer.Holder, offer.Commit))
	}
	return api.PreviewOffer{}, fmt.Errorf("%s; choose with --rev or --sandbox from %s", problem, strings.Join(names, ", "))
}

// An offeredPort is a line of the list.
type offeredPort struct {
	api.SandboxPort
	Sandbox string `json:"sandbox"`
	Commit  string `json:"commit"`
	Holder  string `json:"holder"`
}

func (o *previewOptions) list(cmd *cobra.Command, offers []api.PreviewOffer) error {
	if len(offers) == 0 {
		note("%v", o.noOffers())
	}
	var lines []offeredPort
	for _, offer := range offers {
		for _, port := range offer.Ports {
			lines = append(lines, offeredPort{port, offer.Sandbox, offer.Commit, offer.Holder})
		}
		if len(offer.Ports) == 0 {
			note("nothing listens in %s, the sandbox of %s at %.8s", offer.Sandbox, offer.Holder, offer.Commit)
		} else if offer.Cut {
			note("only the lowest %d ports of %s are listed", api.MaxPorts, offer.Sandbox)
		}
	}
	return cli.Print(cmd, func(p offeredPort) []string {
		state := cmp.Or(p.Process, "listening")
		if !p.Listening {
			state = "not listening"
		}
		return []string{fmt.Sprint(p.Port), state, fmt.Sprintf("%s at %.8s", p.Holder, p.Commit), p.Sandbox, p.URL}
	}, lines...)
}
