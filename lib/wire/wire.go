// Package wire carries calls between cb's programs as JSON lines over Unix sockets, one call to a connection.
//
//	→ {"method":"git.changed","params":{…},"build":"…"}
//	← {"item":{…}}                    any number
//	← {"bytes":N} and N raw bytes     any number
//	← {"result":{…}} or {"error":{"code":"…","message":"…"}}
//
// Closing the connection cancels the call. A connection that ends before the last line is an error.
package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

const (
	// MaxLine bounds a request and each line of a reply.
	MaxLine = 16 << 20
	// MaxChunk bounds one run of raw bytes. Longer content is sent as several.
	MaxChunk = 1 << 20

	bufferSize = 32 << 10
)

// A Method is what every kind of call declares.
type Method struct {
	// Name is "service.verb". The part before the dot picks the socket.
	Name string
	// Retry marks a call that is safe to send again when the service dies before answering.
	Retry bool
	// AnyBuild marks a call that programs of different builds may exchange. Its shape can never change.
	AnyBuild bool
}

// Service returns the name of the service that answers m.
func (m Method) Service() string {
	service, _, _ := strings.Cut(m.Name, ".")
	return service
}

type (
	// A Unary method answers parameters P with one result R.
	Unary[P, R any] Method
	// A Stream method answers parameters P with any number of items I and then a result R.
	Stream[P, I, R any] Method
	// A Raw method answers parameters P with bytes and then a result R.
	Raw[P, R any] Method
)

// None stands for parameters or a result with nothing in them.
type None struct{}

type request[P any] struct {
	Method string `json:"method"`
	Params P      `json:"params"`
	Build  string `json:"build,omitempty"`
}

// A reply is one line of an answer. Exactly one field is set.
type reply[I, R any] struct {
	Item   *I     `json:"item,omitempty"`
	Bytes  int    `json:"bytes,omitempty"`
	Result *R     `json:"result,omitempty"`
	Error  *Error `json:"error,omitempty"`
}

var errLongLine = &Error{Code: Limit, Message: "a message is over the wire's limit of 16 MiB"}

// readLine returns the next line, which is valid until the next read from r.
func readLine(r *bufio.Reader) ([]byte, error) {
	var long []byte
	for {
		part, err := r.ReadSlice('\n')
		if err == nil && long == nil {
			return part, nil
		}
		if long = append(long, part...); len(long) > MaxLine {
			return nil, errLongLine
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return long, err
		}
	}
}

func writeLine[T any](w io.Writer, message T) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(line) >= MaxLine {
		return errLongLine
	}
	_, err = w.Write(append(line, '\n'))
	return err
}
