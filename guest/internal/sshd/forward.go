//go:build linux

package sshd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
	"code-browser/lib/egress"
)

// maxProxyReply bounds the head of the proxy's answer, in bytes.
const maxProxyReply = 8 << 10

// A route is the two ends of a forwarded connection.
type route struct {
	Host       string
	Port       uint32
	OriginHost string
	OriginPort uint32
}

// forward serves a channel of ssh -L, -D or -W.
func forward(ctx context.Context, offer ssh.NewChannel, dial func(context.Context, []byte) (net.Conn, error)) {
	conn, err := dial(ctx, offer.ExtraData())
	if err != nil {
		_ = offer.Reject(ssh.ConnectionFailed, err.Error()) // fails only if the client has gone
		return
	}
	defer conn.Close()
	if channel, requests, err := offer.Accept(); err == nil {
		splice(conn, channel, requests)
	}
}

// splice carries both directions, each to its own end, or until the client closes the channel.
func splice(conn net.Conn, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer channel.Close()
	sent := make(chan struct{})
	go func() {
		_, _ = io.Copy(conn, channel) // the other direction notices a failure
		_ = conn.(interface{ CloseWrite() error }).CloseWrite()
		close(sent)
	}()
	go func() {
		ssh.DiscardRequests(requests)
		<-sent
		conn.Close()
	}()
	if _, err := io.Copy(channel, conn); err == nil && channel.CloseWrite() == nil {
		<-sent
	}
}

func dialSocket(ctx context.Context, payload []byte) (net.Conn, error) {
	var to struct {
		Path string
		Rest []byte `ssh:"rest"`
	}
	if err := ssh.Unmarshal(payload, &to); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", to.Path)
}

// dialPort reaches the box's own ports, and any other host as a program in the box would: through the proxy.
func dialPort(ctx context.Context, payload []byte) (net.Conn, error) {
	var to route
	if err := ssh.Unmarshal(payload, &to); err != nil {
		return nil, err
	}
	address := net.JoinHostPort(to.Host, strconv.Itoa(int(to.Port)))
	if ip, _ := netip.ParseAddr(to.Host); ip.IsLoopback() || ip.IsUnspecified() || to.Host == "localhost" || to.Host == rootfs.Hostname {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	target, err := egress.ParseTarget(address, 0)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", agent.ProxyAddress)
	if err != nil {
		return nil, err
	}
	if err := tunnel(conn, target); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// tunnel reads the proxy's answer a byte at a time, since what follows it is the server's.
func tunnel(proxy net.Conn, to egress.Target) error {
	fmt.Fprintf(proxy, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", to)
	var head strings.Builder
	for !strings.HasSuffix(head.String(), "\r\n\r\n") {
		if _, err := io.CopyN(&head, proxy, 1); err != nil || head.Len() > maxProxyReply {
			return errors.New("the proxy gave no answer")
		}
	}
	line, _, _ := strings.Cut(head.String(), "\r\n")
	if _, status, _ := strings.Cut(line, " "); !strings.HasPrefix(status, "200 ") {
		return errors.New(status)
	}
	return nil
}

// answerGlobal serves ssh -R, on the box's loopback whatever address is asked for, until the connection ends.
func answerGlobal(conn ssh.Conn, requests <-chan *ssh.Request) {
	type binding struct {
		Host string
		Port uint32
	}
	listeners := map[binding]net.Listener{}
	for request := range requests {
		var at binding
		var reply []byte
		ok := ssh.Unmarshal(request.Payload, &at) == nil
		switch {
		case ok && request.Type == "tcpip-forward":
			listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", at.Port))
			if ok = err == nil; !ok {
				break
			}
			if at.Port == 0 {
				at.Port = uint32(listener.Addr().(*net.TCPAddr).Port)
				reply = ssh.Marshal(struct{ Port uint32 }{at.Port})
			}
			listeners[at] = listener
			go sendBack(conn, listener, route{Host: at.Host, Port: at.Port, OriginHost: "127.0.0.1"})
		case ok && request.Type == "cancel-tcpip-forward" && listeners[at] != nil:
			listeners[at].Close()
			delete(listeners, at)
		default:
			ok = false
		}
		_ = request.Reply(ok, reply) // fails only if the client has gone
	}
	for _, listener := range listeners {
		listener.Close()
	}
}

func sendBack(client ssh.Conn, listener net.Listener, via route) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		via.OriginPort = uint32(conn.RemoteAddr().(*net.TCPAddr).Port)
		payload := ssh.Marshal(via)
		go func() {
			defer conn.Close()
			if channel, requests, err := client.OpenChannel("forwarded-tcpip", payload); err == nil {
				splice(conn, channel, requests)
			}
		}()
	}
}
