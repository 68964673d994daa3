package rest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"code-browser/lib/settings"
	"code-browser/lib/subprocess"
	"code-browser/lib/wire"
)

const (
	// dialTime bounds connecting, and then the TLS handshake.
	dialTime = 10 * time.Second
	// tokenTime bounds remote.token_command.
	tokenTime = 30 * time.Second
	maxToken  = 4096
)

// Connect returns a client for the server that the settings name. It reads the token, and sends nothing.
func Connect(config settings.Remote) (*Client, error) {
	if config.URL == "" {
		return nil, wire.Errorf(wire.Invalid, "no server is set; run cb config set remote.url https://HOST:PORT")
	}
	token, err := readToken(config)
	if err != nil {
		return nil, wire.Errorf(wire.Invalid, "%v", err)
	}
	var roots *x509.CertPool
	if config.CAFile != "" {
		text, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, wire.Errorf(wire.Invalid, "cannot read remote.ca_file: %v", err)
		}
		if roots = x509.NewCertPool(); !roots.AppendCertsFromPEM(text) {
			return nil, wire.Errorf(wire.Invalid, "remote.ca_file holds no certificate; give a PEM file")
		}
	}
	return NewClient(config.URL, token, roots), nil
}

// NewClient takes an address that settings would. With nil roots, the system's vouch for the server.
func NewClient(address, token string, roots *x509.CertPool) *Client {
	return &Client{URL: address, token: token, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: dialTime}).DialContext,
			TLSClientConfig:     &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout: dialTime,
			IdleConnTimeout:     30 * time.Second,
		},
		// The token goes to the address that the user gave, and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func readToken(config settings.Remote) (string, error) {
	var text []byte
	var err error
	source := "remote.token_file"
	switch {
	case config.TokenFile != "" && len(config.TokenCommand) > 0:
		return "", errors.New("remote.token_file and remote.token_command are both set; keep one")
	case config.TokenFile != "":
		text, err = readStart(config.TokenFile)
	case len(config.TokenCommand) > 0:
		ctx, cancel := context.WithTimeout(context.Background(), tokenTime)
		defer cancel()
		source = "remote.token_command"
		text, err = subprocess.Output(exec.CommandContext(ctx, config.TokenCommand[0], config.TokenCommand[1:]...))
	default:
		return "", errors.New("there is no token for the server; save the one from cb-vm serve token create in a file, and name that in remote.token_file")
	}
	if err != nil {
		return "", fmt.Errorf("cannot get the token from %s: %w", source, err)
	}
	// A password manager puts its notes on later lines.
	token, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), "\n")
	token = strings.TrimSpace(token)
	if token == "" || len(token) > maxToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s gives no token; its first line must hold that alone", source)
	}
	return token, nil
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 2*maxToken))
}

func remedy(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "; name its certificate authority in remote.ca_file"
	}
	return ""
}
