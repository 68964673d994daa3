package wire

import (
	"bufio"
	"context"
	"io"
	"testing"
)

// BenchmarkCall measures a short list against the least that one connection for each call can cost.
func BenchmarkCall(b *testing.B) {
	b.Run("wire", func(b *testing.B) {
		client, _ := serve(b, sampleServer())
		for b.Loop() {
			if items, _, err := count.Collect(context.Background(), client, 2); len(items) != 2 || err != nil {
				b.Fatal(items, err)
			}
		}
	})
	b.Run("bare socket", func(b *testing.B) {
		l, client := listen(b)
		defer l.Close()
		go func() {
			in := bufio.NewReader(nil)
			for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
				in.Reset(conn)
				line, _ := in.ReadSlice('\n')
				_, _ = conn.Write(line)
				conn.Close()
			}
		}()
		for line := []byte("hello\n"); b.Loop(); {
			conn, err := client.Dial(b.Context(), "")
			if err != nil {
				b.Fatal(err)
			}
			_, _ = conn.Write(line)
			if _, err := io.ReadFull(conn, line); err != nil {
				b.Fatal(err)
			}
			conn.Close()
		}
	})
}
