package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/screen"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/desktop"
)

// browserTime is how long a browser's launcher has to fail. One that is the browser itself runs on.
const browserTime = 2 * time.Second

type previewOptions struct {
	options
	sandbox string
	noOpen  bool
}

func previewCommand() *cobra.Command {
	var o previewOptions
	cmd := &cobra.Command{
		Use:   "preview [flags] [PORT...] [-- COMMAND...]",
		Short: "Show a sandbox's web server in your browser",
		Long: `Print a private address on this machine for a port of a sandbox, and on a terminal open it in your browser.

With a COMMAND, start that server in a new sandbox, as cb run would, with its output on standard error. If no PORT is
given, each one that it listens on gets a preview. Without a COMMAND, use the sandbox of a window or a cb shell that is
open on this repository; with no PORT either, list the ports of those.

A preview ends with its sandbox. Its pages run in your browser, where the sandbox's limits on the network do not apply.`,
		Example: `  cb preview -- sh -c 'npm install && npm run dev'
  cb preview 8000 --rev main -- python3 -m http.server
  cb preview 5173              a server that was started with ! in a window
  cb preview                   what listens in the open sandboxes`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	o.declare(cmd)
	cmd.Flags().SetInterspersed(true)
	// Without --, a command's own flags are taken for these.
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		_, noPort := portArguments(cmd.Flags().Args())
		return cmp.Or(noPort, err)
	})
	cmd.Flags().StringVar(&o.sandbox, "sandbox", "", "without a command, use the open sandbox with this `ID`")
	cmd.Flags().BoolVar(&o.noOpen, "no-open", false, "only print the address")
	cli.JSONFlag(cmd)
	return cmd
}

func (o *previewOptions) run(cmd *cobra.Command, args []string) error {
	var argv []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		if args, argv = args[:dash], args[dash:]; len(argv) == 0 {
			return cli.Usagef("COMMAND is missing after --")
		}
	}
	ports, err := portArguments(args)
	switch {
	case err != nil:
		return err
	case argv == nil:
		return o.join(cmd, ports)
	case o.sandbox != "":
		return cli.Usagef("a command gets a new sandbox, so --sandbox cannot go with one")
	}
	if err := o.check(argv); err != nil {
		return err
	}
	return o.serve(cmd, ports, argv)
}

func portArguments(args []string) (ports []uint16, err error) {
	for _, arg := range args {
		port, err := strconv.ParseUint(arg, 10, 16)
		if err != nil || port == 0 {
			return nil, cli.Usagef("%.40q is no port from 1 to 65535; a command goes after --", arg)
		}
		if !slices.Contains(ports, uint16(port)) {
			ports = append(ports, uint16(port))
		}
	}
	return ports, nil
}

// serve runs a server in a sandbox of its own.
func (o *previewOptions) serve(cmd *cobra.Command, ports []uint16, argv []string) error {
	s, err := o.open(cmd)
	if err != nil {
		note("%v", err)
		return cli.Exit(exitNotRun)
	}
	defer s.close()
	command, err := s.command(cmd.Context(), &o.options, argv)
	if err != nil {
		note("%v", err)
		return cli.Exit(exitNotRun)
	}
	if err := s.offerPreviews(cmd); err != nil {
		return err
	}
	for _, port := range ports {
		if _, err := s.preview(cmd, port); err != nil {
			return err
		}
	}
	go o.announce(cmd, s, ports)

	// Several dev servers take the end of their input for the order to stop.
	endless, _ := io.Pipe()
	defer endless.Close()
	output := live{screen.Text(os.Stderr), screen.Text(os.Stderr)}
	result, err := api.VMExec.Call(cmd.Context(), s.client,
		api.VMExecParams{SandboxParams: s.params, SandboxCommand: command}, output.streams(endless))
	if err != nil {
		result.Reason = err.Error()
	}
	_ = output.finish(result) // it cannot fail
	return exitLike(result)
}

// offerPreviews lets cb preview, in another terminal, find this sandbox.
func (s *session) offerPreviews(cmd *cobra.Command) error {
	_, err := api.VMOfferPreviews.Call(cmd.Context(), s.client, api.VMOfferPreviewsParams{Token: s.params.Token, Holder: "cb " + cmd.Name()})
	return err
}

// noteForwarded gives the address of each of the forwardPorts of a devcontainer that is ready.
func (s *session) noteForwarded(ctx context.Context) {
	// If the sandbox has gone, the command that follows says so.
	container, _ := api.VMContainerUp.Call(ctx, s.client, api.ContainerUpParams{ContainerParams: api.ContainerParams{SandboxParams: s.params}})
	for _, forward := range container.Ports {
		preview, err := api.VMPreview.Call(ctx, s.client, api.VMDialParams{SandboxParams: s.params, Port: forward.Port})
		if err != nil {
			note("port %d has no preview: %v", forward.Port, err)
			return
		}
		note("%s", strings.TrimSpace(fmt.Sprintf("port %d is at %s %s", forward.Port, preview.URL, forward.Label)))
	}
}

// preview makes one, and prints it.
func (s *session) preview(cmd *cobra.Command, port uint16) (string, error) {
	preview, err := api.VMPreview.Call(cmd.Context(), s.client, api.VMDialParams{SandboxParams: s.params, Port: port})
	if err != nil {
		return "", err
	}
	return preview.URL, printPreview(cmd, preview)
}

func printPreview(cmd *cobra.Command, preview api.Preview) error {
	return cli.Print(cmd, func(p api.Preview) []string { return []string{p.URL} }, preview)
}

// announce speaks once of each port that begins to listen, and opens the wanted ones, or else the first.
func (o *previewOptions) announce(cmd *cobra.Command, s *session, wanted []uint16) {
	seen, opened := map[uint16]bool{}, false
	// Whatever ends the watch ends the command too, which reports it.
	_, _ = api.VMPorts.Call(cmd.Context(), s.client, s.params, func(list api.SandboxPorts) (err error) {
		for _, p := range list.Ports {
			if !p.Listening || seen[p.Port] || len(seen) == api.MaxPorts {
				continue
			}
			switch seen[p.Port] = true; {
			case slices.Contains(wanted, p.Port):
				note("port %d is up, at %s", p.Port, p.URL)
				go o.browse(cmd, p.URL, s.subject.Repo.Location)
			case len(wanted) > 0 && !p.Forwarded:
				note("something listens on port %d; in another terminal, cb preview %[1]d gives its address", p.Port)
			default:
				if p.URL, err = s.preview(cmd, p.Port); err != nil {
					note("port %d has no preview: %v", p.Port, err)
				} else if len(wanted) == 0 && !opened {
					opened = true
					go o.browse(cmd, p.URL, s.subject.Repo.Location)
				}
			}
		}
		return nil
	})
}

// browse opens an address if a person asked for it.
func (o *previewOptions) browse(cmd *cobra.Command, address string, repo api.Path) {
	if o.noOpen || cli.WantsJSON(cmd) {
		return
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), browserTime)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- desktop.Browse(address, string(repo)) }()
	select {
	case err := <-ended:
		if err != nil {
			note("no browser opened: %v", err)
		}
	case <-ctx.Done():
	}
}
