package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"code-browser/e2e/harness"
)

const (
	clients     = 8
	newTunnels  = 800
	requests    = 2400
	bulkBytes   = 256 << 20
	idleTunnels = 2000
)

// egress compares times for the same work, so 1.2 times the rate of squid is its time divided by 1.2.
func (b *bench) egress() {
	defer b.unwind(len(b.cleanups))
	origin := b.startOrigin()
	own, squid, tiny := b.startEgress(origin), b.startSquid(origin), b.startTinyproxy(origin)
	rounds := min(b.rounds, 7)
	tunnels := func(p proxy) func() float64 {
		return func() float64 { return b.together(newTunnels, func(n int) error { return p.tunnels(origin, n) }) }
	}
	m := medians(rounds, []func() float64{tunnels(own), tunnels(squid), tunnels(tiny)})
	printRatio("egress, a new tunnel", m[0], m[1]/1.2, "µs", "squid ÷ 1.2", 1)
	printRatio("egress, a new tunnel", m[0], m[2], "µs", "tinyproxy", 1)

	plain := func(p proxy) func() float64 {
		return func() float64 { return b.together(requests, func(n int) error { return p.requests(origin, n) }) }
	}
	m = medians(rounds, []func() float64{plain(own), plain(squid)})
	printRatio("egress, a plain request", m[0], m[1], "µs", "squid", 1)

	crowded := b.startEgress(origin)
	before := b.descriptors(crowded)
	for range idleTunnels {
		conn, err := crowded.fetch(origin, 1)
		b.check(err)
		b.Cleanup(func() { conn.Close() })
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(b.home.Output("ps", "-o", "rss=", "-p", strconv.Itoa(crowded.pid))), 64)
	b.check(err)
	printRatio("egress, 2,000 idle tunnels", kibibytes/1024, 35, "MiB", "the budget", 1)
	printRatio("egress, descriptors of an idle tunnel", float64(b.descriptors(crowded)-before)/idleTunnels, 2, "", "the budget", 1)

	bulk := func(p proxy) func() float64 {
		return func() float64 {
			start := time.Now()
			conn, err := p.fetch(origin, bulkBytes)
			b.check(err)
			defer conn.Close()
			return milliseconds(time.Since(start))
		}
	}
	m = medians(rounds, []func() float64{bulk(own), bulk(squid), bulk(proxy{addr: origin})})
	printRatio("egress, 256 MiB", m[0], m[1]/1.5, "ms", "squid ÷ 1.5", 1)
	fmt.Printf("%-42s %7.2f ms\n", "the same with no proxy", m[2])

	// A margin of a tenth is within the noise of a few transfers. So these two get every round, twice, in an order
	// that favours neither.
	empty := b.startEgress(origin)
	m = medians(b.rounds, []func() float64{bulk(crowded), bulk(empty), bulk(empty), bulk(crowded)})
	printRatio("egress, 256 MiB beside 2,000 idle tunnels", (m[0]+m[3])/2, (m[1]+m[2])/2, "ms", "none idle", 1.1)
}

// descriptors counts a proxy's open files, once it has closed the connection that showed it to be listening.
func (b *bench) descriptors(p proxy) (count int) {
	harness.Eventually(b, "the proxy to settle", func() bool {
		entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.pid))
		b.check(err)
		settled := count == len(entries)
		count = len(entries)
		return settled
	})
	return count
}

// together shares work among the clients, and returns the microseconds for each piece.
func (b *bench) together(pieces int, work func(n int) error) float64 {
	var group sync.WaitGroup
	errs := make([]error, clients)
	start := time.Now()
	for i := range errs {
		group.Go(func() { errs[i] = work(pieces / clients) })
	}
	group.Wait()
	b.check(errors.Join(errs...))
	return 1000 * milliseconds(time.Since(start)) / float64(pieces)
}

// startOrigin answers GET /N with N bytes, and CONNECT as if it were a proxy. It does as little as it can, since it
// shares the cores with the proxies.
func (b *bench) startOrigin() (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	b.Cleanup(func() { listener.Close() })
	filler := make([]byte, 1<<20)
	answer := func(conn net.Conn) {
		defer conn.Close()
		for r := bufio.NewReaderSize(conn, 512); ; {
			first, err := readHead(r)
			if err != nil {
				return
			}
			size, _ := strconv.Atoi(strings.TrimPrefix(strings.Fields(first)[1], "/"))
			reply := net.Buffers{fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n", size)}
			for ; size > 0; size -= len(filler) {
				reply = append(reply, filler[:min(size, len(filler))])
			}
			if _, err := reply.WriteTo(conn); err != nil {
				return
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go answer(conn)
		}
	}()
	return listener.Addr().String()
}

func readHead(r *bufio.Reader) (first string, err error) {
	first, err = r.ReadString('\n')
	for line := []byte(first); err == nil && len(bytes.TrimSpace(line)) > 0; {
		line, err = r.ReadSlice('\n')
	}
	return first, err
}

// roundTrip sends a request and reads a successful reply whose body has the given size.
func roundTrip(conn net.Conn, r *bufio.Reader, request string, size int) error {
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	if status, err := readHead(r); err != nil || !strings.Contains(status, " 200 ") {
		return errors.Join(fmt.Errorf("the proxy answered %q", status), err)
	}
	_, err := r.Discard(size)
	return err
}

func (p proxy) dial() (net.Conn, error) {
	conn, err := net.Dial("tcp", p.addr)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(harness.Patience))
}

// fetch opens a tunnel, takes some bytes through it and leaves it open.
func (p proxy) fetch(origin string, size int) (net.Conn, error) {
	conn, err := p.dial()
	if err != nil {
		return nil, err
	}
	r := bufio.NewReaderSize(conn, min(size+512, 1<<20))
	if err = roundTrip(conn, r, "CONNECT "+origin+" HTTP/1.1\r\nHost: "+origin+"\r\n\r\n", 0); err == nil {
		err = roundTrip(conn, r, fmt.Sprintf("GET /%d HTTP/1.1\r\n\r\n", size), size)
	}
	return conn, err
}

func (p proxy) tunnels(origin string, n int) error {
	for range n {
		conn, err := p.fetch(origin, 1)
		if err != nil {
			return err
		}
		conn.Close()
	}
	return nil
}

func (p proxy) requests(origin string, n int) error {
	conn, err := p.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	r, request := bufio.NewReader(conn), "GET http://"+origin+"/1024 HTTP/1.1\r\nHost: "+origin+"\r\n\r\n"
	for ; n > 0 && err == nil; n-- {
		err = roundTrip(conn, r, request, 1024)
	}
	return err
}
