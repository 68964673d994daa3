//go:build linux

// Package sshd serves ssh inside a dev box. It has no more rights than any command there, and all its sessions share
// its PID namespace, so what one leaves in the background lives until the box stops.
package sshd

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
)

// ModeSFTP is the argument that makes cb-sshd serve one SFTP session.
const ModeSFTP = "sftp"

// version starts as it does because only then does OpenSSH say when its output has closed, as in ssh HOST yes | head.
const version = "SSH-2.0-OpenSSH-compatible cb-sshd"

type server struct {
	config *ssh.ServerConfig
	shell  string
	synced bool
}

// stdio is the process's input and output as one stream.
type stdio struct {
	io.Reader
	io.WriteCloser
}

// Serve serves the connections that come on standard input, until that ends. With synced, a session's exit status
// means that what it wrote is on the disk.
func Serve(synced bool) error {
	// Otherwise any process of the box could trace this one or open its pipes, and so speak to the user's ssh as its server.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("cannot shield itself from the box's processes: %w", err)
	}
	// A user who signals everything in sight should not take the other sessions down.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	seed := make([]byte, ed25519.SeedSize)
	if _, err := io.ReadFull(os.Stdin, seed); err != nil {
		return errors.Join(errors.New("no host key came"), err)
	}
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed))
	if err != nil {
		return err
	}
	s := &server{config: &ssh.ServerConfig{NoClientAuth: true, ServerVersion: version}, shell: findShell(), synced: synced}
	s.config.AddHostKey(key)
	seedProfile(s.shell)
	link, err := agent.Greet(stdio{os.Stdin, os.Stdout})
	if err != nil {
		return err
	}
	go func() {
		for {
			conn, err := link.Accept()
			if err != nil {
				return
			}
			go s.attend(conn)
		}
	}()
	<-link.Done()
	return nil
}

func (s *server) attend(raw net.Conn) {
	defer raw.Close()
	conn, channels, requests, err := ssh.NewServerConn(raw, s.config)
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go answerGlobal(conn, requests)
	for offer := range channels {
		switch offer.ChannelType() {
		case "session":
			go s.runSession(offer)
		case "direct-tcpip":
			go forward(ctx, offer, dialPort)
		case "direct-streamlocal@openssh.com":
			go forward(ctx, offer, dialSocket)
		default:
			_ = offer.Reject(ssh.UnknownChannelType, "a box has no such channel") // fails only if the client has gone
		}
	}
}

// SFTP serves files on standard input and output. It is a process of its own so that no request can crash the server.
func SFTP() error {
	files, err := sftp.NewServer(stdio{os.Stdin, os.Stdout})
	if err != nil {
		return err
	}
	return files.Serve()
}
