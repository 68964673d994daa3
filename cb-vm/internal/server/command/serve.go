package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/manager"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/server/web"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	"code-browser/lib/service"
	"code-browser/lib/settings"
)

// drainTime is how long replies may take to go out when the server stops.
const drainTime = 3 * time.Second

type serveFlags struct {
	listen, certFile, keyFile, provider string
	capacity                            fleet.Capacity
	maxTTL                              time.Duration
	capNetwork                          bool
	boxes                               boxFlags
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Offer this machine's sandboxes over a REST API",
		Long: `Run sandboxes and dev boxes for whoever has a token, until it is interrupted. The sandbox settings give the
provider and the most that one may ask for, and the egress settings what one may reach. /v1/openapi.yaml describes the API.`,
		Example: `  cb-vm serve token create laptop
  cb-vm serve
  cb-vm serve --listen :7420 --tls-cert cert.pem --tls-key key.pem --max-machines 32`,
		Args: cli.Args(),
		RunE: withStore(func(cmd *cobra.Command, _ []string, store *state.Store) error { return f.serve(cmd, store) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7420", "listen on `HOST:PORT`; any but loopback needs TLS")
	flags.StringVar(&f.certFile, "tls-cert", "", "present the certificate in `FILE`, which may be renewed in place")
	flags.StringVar(&f.keyFile, "tls-key", "", "read the key of --tls-cert from `FILE`")
	flags.StringVar(&f.provider, "provider", "", "use the provider `NAME`: qemu, vz or namespace (default: sandbox.provider)")
	flags.IntVar(&f.capacity.Machines, "max-machines", 16, "refuse more than `N` machines at a time")
	flags.IntVar(&f.capacity.PerToken, "max-token-machines", 0, "refuse more than `N` of them for one token (default: no limit of its own)")
	flags.IntVar(&f.capacity.MemoryMiB, "max-memory-mib", 0, "refuse machines whose memory adds up to more than `N` (default: no limit)")
	flags.DurationVar(&f.maxTTL, "max-ttl", 24*time.Hour, "refuse a TTL over this `DURATION`")
	flags.IntVar(&f.capacity.Boxes, "max-token-boxes", 64, "refuse one token more than `N` boxes, running or not")
	flags.IntVar(&f.capacity.LayerMiB, "max-token-layer-mib", layer.Budget>>20, "keep up to `N` MiB of each token's uploads")
	flags.IntVar(&f.capacity.TemplateMiB, "max-token-template-mib", 100<<10, "refuse a build once the token's other templates take `N` MiB")
	flags.BoolVar(&f.capNetwork, "cap-network", false, "let no allow-list, build or box reach a host that the egress settings do not allow")
	f.boxes.declare(cmd)
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (f *serveFlags) checkLimits() error {
	for _, l := range []struct {
		flag         string
		value, least int
	}{
		{"machines", f.capacity.Machines, 1},
		{"token-machines", f.capacity.PerToken, 0},
		{"memory-mib", f.capacity.MemoryMiB, 0},
		{"token-boxes", f.capacity.Boxes, 0},
		{"token-layer-mib", f.capacity.LayerMiB, 1},
		{"token-template-mib", f.capacity.TemplateMiB, 0},
	} {
		if l.value < l.least || l.value > math.MaxInt32 {
			return cli.Usagef("--max-%s must be from %d to %d", l.flag, l.least, math.MaxInt32)
		}
	}
	if f.maxTTL < time.Second {
		return cli.Usagef("--max-ttl must be at least 1s")
	}
	return nil
}

func (f *serveFlags) serve(cmd *cobra.Command, store *state.Store) error {
	if err := f.checkLimits(); err != nil {
		return err
	}
	p, err := cli.Profile(cmd)
	if err != nil {
		return err
	}
	service.CloseStrays() // or every sandbox would inherit them
	lock, err := lockOut(p)
	if err != nil {
		return err
	}
	defer lock.Close()
	listener, address, err := listen(f.listen, f.certFile, f.keyFile)
	if err != nil {
		return err
	}
	defer listener.Close()
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))

	signalled, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options, err := f.prepare(signalled, p)
	if err != nil {
		return err
	}
	supervisor := launch.Connect(p, api.Lease{Kind: "command", Title: "cb-vm serve"})
	defer supervisor.Close()
	metrics := web.NewMetrics()
	options.Store, options.Services, options.Booted = store, supervisor.Client(), metrics.Booted

	ctx, shut := context.WithCancelCause(cmd.Context())
	machines := fleet.New(ctx, options)
	defer machines.Wait()
	defer shut(fleet.ErrClosing)
	handler, err := f.assemble(ctx, machines, metrics)
	if err == nil {
		err = machines.Open()
	}
	if err != nil {
		return err
	}

	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 90 * time.Second, MaxHeaderBytes: 64 << 10,
	}
	host := machines.Host()
	note("listening on %s; provider %s, %s", address, host.Provider, host.Note)
	if tokens, err := store.Tokens(); err == nil && len(tokens) == 0 {
		note("nobody can use it yet; run cb-vm serve token create NAME")
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-signalled.Done():
	}
	stop() // a second signal kills
	shut(fleet.ErrClosing)
	draining, cancel := context.WithTimeout(cmd.Context(), drainTime)
	defer cancel()
	if server.Shutdown(draining) != nil {
		server.Close()
	}
	handler.Wait()
	return err
}

// lockOut keeps any other server from the profile until the file is closed.
func lockOut(p profile.Profile) (*os.File, error) {
	lock, err := os.OpenFile(filepath.Join(dataDir(p), "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		return nil, fmt.Errorf("another cb-vm serve is using %s; stop it, or give this one a --profile", dataDir(p))
	}
	return lock, nil
}

// prepare reads the settings, readies the directories and chooses the provider.
func (f *serveFlags) prepare(ctx context.Context, p profile.Profile) (o fleet.Options, err error) {
	now := settings.Layers{User: settings.Read(p.Config)}.Resolve()
	if len(now.Problems) > 0 {
		return o, fmt.Errorf("mend the settings first: %w", now.Problems[0])
	}
	// Layers get exact modes, and their directory keeps other users out.
	syscall.Umask(0o022)
	cache := filepath.Join(p.Cache, "server")
	o = fleet.Options{
		Data: dataDir(p), Spool: filepath.Join(cache, "spool"), Profile: p, Config: now.Sandbox,
		Capacity: f.capacity, MaxTTL: f.maxTTL, CapNetwork: f.capNetwork,
	}
	scrub.Remove(o.Spool)
	if err := errors.Join(p.Create(), os.MkdirAll(o.Spool, 0o700)); err != nil {
		return o, err
	}
	if o.Layers, err = layer.Open(filepath.Join(cache, "layers"), o.Spool, int64(f.capacity.LayerMiB)<<20); err != nil {
		return o, err
	}
	o.Provider, o.Note, err = manager.Local(ctx, cache, f.provider, o.Config)
	return o, err
}
