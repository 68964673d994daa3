package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/coder/websocket"

	"code-browser/lib/wire"
)

const (
	// heartbeat is how often a socket that beats sends an empty binary message. Unlike a ping, that can wait behind
	// output that has no reader.
	heartbeat = 5 * time.Second
	// silence is how long a peer that beats may send nothing.
	silence = 30 * time.Second
)

// A MessageType says what a text message is for.
type MessageType string

// The types of message. A receiver ignores those that it does not know.
const (
	MessageCommand MessageType = "command" // the first that exec is sent
	MessageEOF     MessageType = "eof"     // no more input follows
	MessageResize  MessageType = "resize"
	MessageEnd     MessageType = "end"     // the server's last; it has a Run if a command ran
	MessageError   MessageType = "error"   // the server's last, after a failure
	MessageReady   MessageType = "ready"   // the first on a link
	MessageLimited MessageType = "limited" // on a link: a limit has been enforced
)

// A Message is a text message on a WebSocket. Binary ones carry the bytes.
type Message struct {
	Type    MessageType `json:"type"`
	Command *Command    `json:"command,omitempty"`
	Size    *wire.Size  `json:"size,omitempty"`
	Run     *Run        `json:"run,omitempty"`
	Problem *Problem    `json:"problem,omitempty"`
	// Path holds the folders of programs, as the sandbox sees them.
	Path   []string `json:"path,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

// ErrLost is the error of a socket whose connection has broken.
var ErrLost = wire.Errorf(wire.Unavailable, "the connection to the server was lost")

// A Socket is either end of one of the API's WebSockets. Only one goroutine may receive.
type Socket struct {
	conn *websocket.Conn
	// PeerBeats makes Receive fail when the peer falls silent.
	PeerBeats bool

	open context.Context
	shut context.CancelFunc
}

// NewSocket takes over a connection.
func NewSocket(conn *websocket.Conn) *Socket {
	conn.SetReadLimit(MaxBody)
	s := &Socket{conn: conn}
	s.open, s.shut = context.WithCancel(context.Background())
	return s
}

// Beat sends heartbeats until the socket is closed, or one of them finds it broken.
func (s *Socket) Beat() {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-tick:
			if s.SendBinary(nil) != nil {
				s.Close()
			}
		case <-s.Done():
			return
		}
	}
}

// Send sends a text message.
func (s *Socket) Send(m Message) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return s.send(websocket.MessageText, text)
}

// SendBinary sends one binary message.
func (s *Socket) SendBinary(data []byte) error { return s.send(websocket.MessageBinary, data) }

func (s *Socket) send(kind websocket.MessageType, data []byte) error {
	if s.conn.Write(context.Background(), kind, data) != nil {
		return ErrLost
	}
	return nil
}

// Write sends bytes, in messages short enough for a slow connection not to pass for a silent one.
func (s *Socket) Write(p []byte) (n int, err error) {
	for data := range slices.Chunk(p, wire.MaxFrame) {
		if err := s.SendBinary(data); err != nil {
			return n, err
		}
		n += len(data)
	}
	return n, nil
}

// Receive passes on each message until a function fails, the peer sends a problem or the connection ends, and returns
// that error. The bytes that data gets are not empty, and are valid until it returns.
func (s *Socket) Receive(data func([]byte) error, control func(Message) error) error {
	for buffer := new(bytes.Buffer); ; buffer.Reset() {
		err := s.fill(buffer, control)
		if err == nil {
			err = data(buffer.Bytes())
		}
		if err != nil {
			return err
		}
	}
}

// Stream is Receive for a caller that reads the bytes. Ended is told why there are no more before that caller is.
func (s *Socket) Stream(control func(Message) error, ended func(error)) io.Reader {
	return &stream{socket: s, control: control, ended: ended}
}

type stream struct {
	socket  *Socket
	control func(Message) error
	ended   func(error)
	unread  bytes.Buffer
}

func (s *stream) Read(p []byte) (int, error) {
	if err := s.socket.fill(&s.unread, s.control); err != nil {
		s.unread.Reset()
		s.ended(err)
		return 0, err
	}
	return s.unread.Read(p)
}

// fill passes on text messages until the buffer holds some bytes.
func (s *Socket) fill(buffer *bytes.Buffer, control func(Message) error) error {
	for buffer.Len() == 0 {
		switch kind, err := s.next(buffer); {
		case errors.Is(err, websocket.ErrMessageTooBig):
			return wire.Errorf(wire.Limit, "a message is over the limit of %d MiB", MaxBody>>20)
		case err != nil:
			return ErrLost
		case kind == websocket.MessageText:
			if err := interpret(buffer.Next(buffer.Len()), control); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Socket) next(into *bytes.Buffer) (websocket.MessageType, error) {
	if s.PeerBeats {
		defer time.AfterFunc(silence, func() { s.Close() }).Stop()
	}
	kind, r, err := s.conn.Reader(context.Background())
	if err == nil {
		_, err = into.ReadFrom(r)
	}
	return kind, err
}

func interpret(text []byte, control func(Message) error) error {
	var m Message
	if err := json.Unmarshal(text, &m); err != nil {
		return wire.Errorf(wire.Invalid, "a text message must be a JSON object with a type, and bytes go in binary ones: %.200v", err)
	}
	if m.Type == MessageError && m.Problem != nil {
		return m.Problem
	}
	return control(m)
}

// Finish sends the last message, and closes the socket in good order.
func (s *Socket) Finish(last Message) {
	if s.Send(last) == nil {
		_ = s.conn.Close(websocket.StatusNormalClosure, "") // the peer may well have left first
	}
	s.Close()
}

// Close drops the connection.
func (s *Socket) Close() error {
	s.shut()
	return s.conn.CloseNow()
}

// Done is closed by Close.
func (s *Socket) Done() <-chan struct{} { return s.open.Done() }
