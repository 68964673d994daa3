// Probe is what the conformance tests run in a sandbox. It touches only what its arguments name.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
)

// This keeps main on the first thread.
func init() { runtime.LockOSThread() }

func main() {
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(verb string, args []string) error {
	switch verb {
	case "dial": // NETWORK ADDRESS
		_, err := net.Dial(args[0], args[1])
		return err
	case "get": // HOST:PORT, through the proxy
		conn, err := net.Dial("tcp", strings.TrimPrefix(os.Getenv("HTTP_PROXY"), "http://"))
		if err != nil {
			return err
		}
		fmt.Fprintf(conn, "GET http://%s/ HTTP/1.0\r\nHost: %[1]s\r\n\r\n", args[0])
		_, err = io.Copy(os.Stdout, conn)
		return err
	case "shout": // PORT; answers each connection with all that it sent, in capitals
		l, err := net.Listen("tcp", "127.0.0.1:"+args[0])
		for fmt.Println("listening"); err == nil; {
			var conn net.Conn
			if conn, err = l.Accept(); err == nil {
				heard, _ := io.ReadAll(conn)
				_, _ = conn.Write(bytes.ToUpper(heard))
				conn.Close()
			}
		}
		return err
	case "mirror": // ADDRESS; answers each HTTP request with its own head
		l, err := net.Listen("tcp", args[0])
		for fmt.Println("listening"); err == nil; {
			var conn net.Conn
			if conn, err = l.Accept(); err == nil {
				fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\n", head(conn))
				conn.Close()
			}
		}
		return err
	case "headless-hog": // a hog whose first thread has ended
		go func() {
			fmt.Fprintln(os.Stderr, run("hog", nil))
			os.Exit(1)
		}()
		_, _, errno := syscall.Syscall(syscall.SYS_EXIT, 0, 0, 0)
		return errno
	case "hog": // takes up to 2 GiB, so that it is harmless with no limit
		for range 2048 {
			block, err := syscall.Mmap(-1, 0, 1<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
			if err != nil {
				return err
			}
			for i := 0; i < len(block); i += 4096 {
				block[i] = 1
			}
		}
		_, err := bufio.NewReader(os.Stdin).ReadByte()
		return err
	}
	return fmt.Errorf("no verb %q", verb)
}

func head(request io.Reader) string {
	var lines []string
	for s := bufio.NewScanner(request); s.Scan() && s.Text() != ""; {
		lines = append(lines, s.Text())
	}
	return strings.Join(lines, "\n")
}
