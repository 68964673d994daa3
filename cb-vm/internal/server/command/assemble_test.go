package command

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"code-browser/cb-vm/internal/provider/vm"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/server/web"
	"code-browser/lib/rest"
)

func TestTheRoutesAreThoseOfTheOpenAPIFile(t *testing.T) {
	dir := t.TempDir()
	store, err := state.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	machines := fleet.New(t.Context(), fleet.Options{Store: store, Provider: new(vm.QEMU), Data: dir, Spool: filepath.Join(dir, "spool")})
	t.Cleanup(machines.Wait)
	server, err := new(serveFlags).assemble(t.Context(), machines, web.NewMetrics())
	if err != nil {
		t.Fatal(err)
	}
	var served, described []string
	for path, methods := range server.Routes() {
		for _, method := range methods {
			served = append(served, method+" "+path)
		}
	}
	var path string
	for _, key := range regexp.MustCompile(`(?m)^(?:  (/\S*)|    (get|put|post|patch|delete)):$`).FindAllStringSubmatch(rest.OpenAPI, -1) {
		if key[1] != "" {
			path = key[1]
		} else {
			described = append(described, strings.ToUpper(key[2])+" "+path)
		}
	}
	slices.Sort(served)
	slices.Sort(described)
	if !slices.Equal(served, described) {
		t.Errorf("the server has\n%s\n\nand the file\n%s", strings.Join(served, "\n"), strings.Join(described, "\n"))
	}
}
