package dial

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"

	"code-browser/cb-egress/internal/relay"
)

// maxParentReply bounds the parent's answer to CONNECT, in bytes.
const maxParentReply = 8 << 10

// throughParent opens a tunnel through the parent. The user named it, so its own address is not checked.
func (d Dialer) throughParent(ctx context.Context, destination string) (relay.Conn, error) {
	addrs, err := d.resolve(ctx, d.Parent.Target)
	if err != nil {
		return nil, fmt.Errorf("the parent proxy: %w", err)
	}
	conn, err := race(ctx, addrs, d.Parent.Port, d.Network.Dial)
	if err != nil {
		return nil, fmt.Errorf("the parent proxy cannot be reached: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	if err = askParent(conn, destination, d.Parent.Login); !stop() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the parent proxy opened no tunnel: %w; check its rules and your login", err)
	}
	return conn, nil
}

func askParent(conn io.ReadWriter, destination, login string) error {
	request := "CONNECT " + destination + " HTTP/1.1\r\nHost: " + destination + "\r\n"
	if login != "" {
		request += "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(login)) + "\r\n"
	}
	if _, err := io.WriteString(conn, request+"\r\n"); err != nil {
		return err
	}
	// A byte at a time, because what follows the head belongs to the tunnel.
	var head []byte
	for next := make([]byte, 1); !bytes.HasSuffix(head, []byte("\n\r\n")) && !bytes.HasSuffix(head, []byte("\n\n")); head = append(head, next...) {
		if len(head) == maxParentReply {
			return errors.New("its answer is over the limit of 8 KiB")
		}
		if _, err := io.ReadFull(conn, next); err != nil {
			return err
		}
	}
	reply, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(head)), nil)
	if err != nil {
		return errors.New("its answer is not HTTP")
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return nil
}
