package e2e

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// leased starts a home's supervisor, and returns a client with a lease from cb-vm that lasts as long as ctx.
func leased(ctx context.Context, t *testing.T, home *harness.Home) (*wire.Client, string) {
	t.Helper()
	client := home.Client()
	token, err := api.HoldSandboxes(ctx, client)
	if err != nil {
		t.Fatal(err)
	}
	return client, token
}

// positionOf reads PATH:LINE:COL.
func positionOf(rev api.RevParams, written string) api.PositionParams {
	parts := strings.Split(written, ":")
	line, _ := strconv.Atoi(parts[1])
	column, _ := strconv.Atoi(parts[2])
	return api.PositionParams{ShowParams: api.ShowParams{RevParams: rev, Path: api.Path(parts[0])}, Line: line, Column: column}
}

func wantPlaces(
	ctx context.Context, t *testing.T, client *wire.Client, method wire.Stream[api.PositionParams, api.Location, api.Lookup],
	at api.PositionParams, source api.Source, want string,
) []api.Location {
	t.Helper()
	found, result, err := method.Collect(ctx, client, at)
	var got []string
	for _, l := range found {
		got = append(got, fmt.Sprintf("%s:%d:%d", cmp.Or(l.Package, string(l.Path)), l.Line, l.Column))
	}
	if strings.Join(got, " ") != want || result.Source != source || err != nil {
		t.Errorf("%s at %s:%d: got %v, %+v, %v; want %s from %s", method.Name, at.Path, at.Line, got, result, err, want, source)
	}
	return found
}
