package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"
)

// Listen binds HOST:PORT, a bare port on loopback, or a Unix socket given as unix:PATH or as a path with a slash.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok || strings.Contains(address, "/") && !strings.Contains(address, "://") {
		return ListenUnix(strings.TrimPrefix(path, "//"))
	}
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	// Keep-alive would cost four system calls for each connection, and the proxy closes idle ones itself.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	listener, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen a free HOST:PORT, or unix:PATH", err)
	}
	return listener, nil
}

// ListenUnix binds a socket. It replaces one that a dead process left, and nothing else.
func ListenUnix(path string) (net.Listener, error) {
	if path == "" || path[0] == '@' {
		return nil, errors.New("a socket without a file has no permissions to guard it; give a path")
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := net.Dial("unix", path); err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			os.Remove(path)
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, fmt.Errorf("%w; give a free path of under 104 bytes, in a directory that you can write", err)
	}
	return listener, nil
}

// ListenPrivately binds a socket that only this user can connect to. It must not run beside code that creates files.
func ListenPrivately(path string) (net.Listener, error) {
	defer syscall.Umask(syscall.Umask(0o177))
	return ListenUnix(path)
}
