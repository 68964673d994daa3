package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"time"
)

// Inspect reads the request on conn for a go-between. It returns the method, and all that the client sends, with the
// request written afresh: whoever reads that can find no other method in it, and no build to refuse.
func Inspect(conn net.Conn) (method string, sent io.Reader, err error) {
	timer := time.AfterFunc(requestTimeout, func() { _ = conn.SetReadDeadline(time.Now()) })
	defer timer.Stop()
	in := bufio.NewReader(conn)
	line, err := readLine(in)
	if err != nil {
		return "", nil, err
	}
	var req request[json.RawMessage]
	if err := json.Unmarshal(line, &req); err != nil {
		return "", nil, Errorf(Invalid, "the request is not a line of JSON: %v", err)
	}
	req.Build = ""
	var again bytes.Buffer
	return req.Method, io.MultiReader(&again, in), writeLine(&again, req)
}

// Fail answers with err a call whose request has been read.
func Fail(w io.Writer, err error) {
	_ = writeError(w, err) // fails only if the client has gone
}
