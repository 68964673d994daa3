package command

import (
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestALongMessageNamesTheLimit(t *testing.T) {
	_, out := io.Pipe()
	transport := &mcp.IOTransport{Reader: io.NopCloser(strings.NewReader(`{"jsonrpc":"2.0","method":"ping"}`)), Writer: out, MaxLineLength: 10}
	err := mcp.NewServer(&mcp.Implementation{Name: "cb"}, nil).Run(t.Context(), transport)
	if err == nil || !strings.Contains(explain(err).Error(), "16 MiB") {
		t.Errorf("got %v", err)
	}
}
