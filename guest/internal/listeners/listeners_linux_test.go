package listeners

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"code-browser/lib/agent"
)

func TestOnlyListenersThatLoopbackReachesAreFound(t *testing.T) {
	var finder Finder
	for address, want := range map[string]bool{"127.0.0.1:0": true, "127.0.0.2:0": false} {
		l, err := net.Listen("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		port := agent.Port{Port: uint16(l.Addr().(*net.TCPAddr).Port), Process: filepath.Base(os.Args[0])}
		if got := finder.Find("self", "0"); slices.Contains(got, port) != want {
			t.Errorf("listening on %s: got %v", l.Addr(), got)
		}
		l.Close()
		if got := finder.Find("self"); slices.Contains(got, port) {
			t.Errorf("after closing %s: got %v", l.Addr(), got)
		}
	}
}

func TestAddressesAsALittleEndianKernelPrintsThem(t *testing.T) {
	for text, want := range map[string]bool{
		"00000000": true, "0100007F": true, "0B00007F": false, "020011AC": false, "": false, "7F": false,
		"00000000000000000000000000000000": true, "00000000000000000000000001000000": true,
		"0000000000000000FFFF00000100007F": true, "000080FE000000000000000001000000": false,
	} {
		if takesLoopback(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
