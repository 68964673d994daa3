package command

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-regcache/internal/cache"
	"code-browser/cb-regcache/internal/store"
	"code-browser/cb-regcache/internal/upstream"
	"code-browser/lib/cli"
	"code-browser/lib/egress"
)

type serveFlags struct {
	listen, upstream, parent string
	certificate, key         string
	allow, allowPrivate      []string
	limit                    size
}

func serveCommand() *cobra.Command {
	f := serveFlags{limit: defaultLimit}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a mirror of one registry",
		Long: `Run a mirror until it is interrupted, and print each request as a line of JSON. It has no credentials of its
own: clients bring theirs. It follows the registry's redirects only to the hosts of cb-egress's containers preset, and to
those that you allow.`,
		Example: `  cb-regcache serve --upstream https://registry.corp.example --allow '*.cdn.example'
  cb-regcache serve --upstream https://registry.corp.example --listen :5443 --tls-cert cert.pem --tls-key key.pem`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	dirFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:5000", "listen on `ADDR`, which is HOST:PORT")
	flags.StringVar(&f.upstream, "upstream", "", "mirror the registry at `URL`")
	flags.Var(&f.limit, "max-size", "keep up to `SIZE`, and then drop what was used longest ago")
	flags.StringSliceVar(&f.allow, "allow", nil, "follow redirects to `HOST`: NAME or *.SUFFIX, with :PORT unless it is 80 or 443")
	flags.StringSliceVar(&f.allowPrivate, "allow-private", nil, "follow redirects to `HOST:PORT` even at a private address")
	flags.StringVar(&f.parent, "parent", "", "reach every host through the proxy at `URL`, and trust it to refuse private addresses")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the certificates in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "read the key of --tls-cert from `FILE`")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	if err := refuseEmpty(cmd, "listen", "tls-cert", "tls-key"); err != nil {
		return err
	}
	registry, err := f.registry()
	if err != nil {
		return cli.Usagef("%w", err)
	}
	if f.limit == 0 {
		return cli.Usagef("--max-size must be above zero")
	}
	dir, err := dirOf(cmd)
	if err != nil {
		return err
	}
	listener, err := f.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	c, err := openCache(dir, f.limit, cmd.OutOrStdout())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	note("listening on %s; a mirror of %s://%s, with up to %s in %s", listener.Addr(), registry.Scheme, registry.Host, f.limit, dir)
	return serveHTTP(ctx, listener, func(w http.ResponseWriter, r *http.Request) { c.Serve(batched(w, r), r, registry) })
}

func (f *serveFlags) registry() (upstream.Registry, error) {
	address, target, err := parseUpstream(f.upstream)
	if err != nil {
		return upstream.Registry{}, err
	}
	policy := egress.Policy{Private: []egress.Target{target}} // the user named it, so it may be anywhere
	for _, text := range append(egress.Preset("containers"), f.allow...) {
		rule, err := egress.ParseRule(strings.TrimSpace(text))
		if err != nil {
			return upstream.Registry{}, err
		}
		policy.Allow = append(policy.Allow, rule)
	}
	for _, text := range f.allowPrivate {
		target, err := egress.ParsePrivate(strings.TrimSpace(text))
		if err != nil {
			return upstream.Registry{}, err
		}
		policy.Private = append(policy.Private, target)
	}
	parent, err := egress.ParseParent(f.parent)
	return upstream.Registry{Scheme: address.Scheme, Host: address.Host, Transport: upstream.Guarded(policy, parent)}, err
}

// parseUpstream takes a bare host for HTTPS. Its errors do not repeat the text, which may hold a password.
func parseUpstream(text string) (*url.URL, egress.Target, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(strings.ToLower(text))
	switch {
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http":
		return nil, egress.Target{}, errors.New("--upstream needs a registry's address, such as https://registry.corp.example")
	case address.User != nil:
		return nil, egress.Target{}, errors.New("--upstream takes no login; each client brings its own")
	case address.RawQuery != "" || strings.Trim(address.Path, "/") != "" && strings.Trim(address.Path, "/") != "v2":
		return nil, egress.Target{}, errors.New("--upstream takes no path; give the registry's host alone")
	case address.Host == "docker.io": // the name in images' references, where no registry answers
		address.Host = "registry-1.docker.io"
	}
	target, err := upstream.TargetOf(address)
	return address, target, err
}

func (f *serveFlags) open() (net.Listener, error) {
	var secure *tls.Config
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return nil, fmt.Errorf("%w; give --tls-cert and --tls-key a matching pair of PEM files", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	address := f.listen
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen a free HOST:PORT", err)
	}
	if secure != nil {
		listener = tls.NewListener(batchListener{listener}, secure)
	}
	return listener, nil
}

// openCache clears up after a process that was killed. The cache goes on if its log cannot be written, as on a full disk.
func openCache(dir string, limit size, events io.Writer) (*cache.Cache, error) {
	s := store.New(dir, int64(limit))
	if err := s.Create(); err != nil {
		return nil, fmt.Errorf("%w; give --dir a directory that you can write", err)
	}
	_, err := s.Prune()
	var writing sync.Mutex
	return &cache.Cache{Store: s, Record: func(event cache.Event) {
		writing.Lock()
		defer writing.Unlock()
		_ = cli.WriteJSON(events, event)
	}}, err
}

// serveHTTP serves until ctx ends, and then cuts the requests in progress.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.HandlerFunc) error {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 90 * time.Second,
		ErrorLog: log.New(os.Stderr, "cb-regcache: ", 0), ConnContext: withBatching,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
