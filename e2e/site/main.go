// Site is the dev server that the tests of previews run in a sandbox. Like a real one it listens only on loopback, checks
// Host and Origin, and allows every origin through CORS. Its arguments are the addresses to listen on.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/coder/websocket"
)

func main() {
	for _, address := range os.Args[1:] {
		l, err := net.Listen("tcp", address)
		if err != nil {
			log.Fatal(err)
		}
		port := l.Addr().(*net.TCPAddr).Port
		fmt.Printf("Local: http://localhost:%d/start?at=1\n", port)
		go func() { log.Fatal(http.Serve(l, handler(port))) }()
	}
	if os.Getenv("QUIT_AT_EOF") != "" {
		_, _ = io.Copy(io.Discard, os.Stdin) // any end will do
		return
	}
	select {}
}

func handler(port int) http.HandlerFunc {
	self, more := fmt.Sprint("localhost:", port), make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.Host != self {
			http.Error(w, "blocked host "+r.Host, http.StatusMisdirectedRequest)
			return
		}
		switch r.URL.Path {
		case "/login":
			w.Header().Set("Set-Cookie", "session=1; Domain=localhost")
			http.Redirect(w, r, "http://"+self+"/home", http.StatusFound)
		case "/events": // the second comes only when /more is asked for
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: first\n\n")
			w.(http.Flusher).Flush()
			select {
			case <-more:
				fmt.Fprint(w, "data: second\n\n")
			case <-r.Context().Done():
			}
		case "/more":
			more <- struct{}{}
		case "/socket":
			echo(w, r)
		default:
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprintf(w, "port %d at %s with [%s]", port, r.URL.Path, r.Header.Get("Cookie"))
		}
	}
}

// echo takes a WebSocket only if its Origin agrees with its Host.
func echo(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // it is over either way
	for socket.SetReadLimit(-1); ; {
		kind, message, err := socket.Read(r.Context())
		if err != nil || socket.Write(r.Context(), kind, message) != nil {
			return
		}
	}
}
