package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// Limits bound what a server may do. One that goes past any of them is stopped.
type Limits struct {
	// Message bounds the bytes of one message. Burst and BurstBytes bound all of those within one Window.
	Message           int64
	Burst, BurstBytes int64
	Window            time.Duration
	// Answer bounds the wait for one answer, retries included.
	Answer time.Duration
}

// UsualLimits leave room for a server that is loading a large workspace on a slow machine.
var UsualLimits = Limits{Message: 32 << 20, Burst: 50_000, BurstBytes: 256 << 20, Window: 10 * time.Second, Answer: 5 * time.Minute}

// maxHeaders bounds the lines before a message.
const maxHeaders = 8

var errNotLSP = errors.New("it sent something other than LSP")

// A codec reads LSP's framing with limits, of which the library's own has none.
type codec struct {
	jsonrpc2.VSCodeObjectCodec
	limits Limits
	fail   func(error)

	since           time.Time
	messages, bytes int64
}

// ReadObject implements jsonrpc2.ObjectCodec.
func (c *codec) ReadObject(in *bufio.Reader, into any) error {
	err := c.read(in, into)
	if err != nil {
		c.fail(err)
	}
	return err
}

func (c *codec) read(in *bufio.Reader, into any) error {
	size, err := readHeaders(in)
	if err != nil {
		return err
	}
	if time.Since(c.since) > c.limits.Window {
		c.since, c.messages, c.bytes = time.Now(), 0, 0
	}
	if size > c.limits.Message {
		return fmt.Errorf("it sent a message over the limit of %d MiB", c.limits.Message>>20)
	}
	if c.messages, c.bytes = c.messages+1, c.bytes+size; c.messages > c.limits.Burst || c.bytes > c.limits.BurstBytes {
		return errors.New("it flooded the connection")
	}
	var body bytes.Buffer
	if _, err := io.CopyN(&body, in, size); err != nil {
		return err
	}
	// The library takes an array for a batch, which LSP does not have.
	if !bytes.HasPrefix(bytes.TrimSpace(body.Bytes()), []byte("{")) || json.Unmarshal(body.Bytes(), into) != nil {
		return errNotLSP
	}
	return nil
}

func readHeaders(in *bufio.Reader) (size int64, err error) {
	for range maxHeaders {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			break
		} else if err != nil {
			return 0, err
		}
		name, value, isHeader := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		switch {
		case len(name) == 0 && size > 0:
			return size, nil
		case !isHeader:
			return 0, errNotLSP
		case bytes.EqualFold(name, []byte("Content-Length")):
			size, _ = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64)
		}
	}
	return 0, errNotLSP
}
