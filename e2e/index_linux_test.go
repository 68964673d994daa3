package e2e

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

// field encodes a field of a protobuf message that holds bytes.
func field(number byte, content string) string {
	return string(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(content)))) + content
}

const sampleGo = "package p\n\nfunc A(n int) {}\n\nfunc b() { A(); T.A(); dep.Far() }\n"

// sampleIndex is the SCIP for sampleGo as a.go.
func sampleIndex() string {
	occurrence := func(span, symbol string, roles byte) string {
		return field(2, field(1, span)+field(2, "tool go "+symbol)+string([]byte{3 << 3, roles}))
	}
	return field(2, field(1, "a.go")+
		occurrence("\x02\x05\x06", "p 0 A().", 1)+occurrence("\x04\x0b\x0c", "p 0 A().", 0)+occurrence("\x04\x1b\x1e", "dep 1 Far().", 0)+
		field(3, field(1, "tool go p 0 A().")+field(3, "A is \x1b[31mindexed.")))
}

// withStandIns returns a home with no network, on whose PATH the indexer and the server for Go do whatever a module's
// own tool.sh and server.sh say.
func withStandIns(t *testing.T) *harness.Home {
	home, dir := harness.NewHome(t), harness.TempDir(t)
	for name, script := range map[string]string{
		"scip-go": `[ "$1" != --version ] || exec echo 0.2.9; for out; do :; done; exec sh tool.sh >"$out"`,
		"gopls":   `[ "$1" != --version ] || exec echo v0.23.0; exec sh server.sh`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	home.Output("cb", "config", "set", "sandbox.provider", "namespace", "egress.presets", "none")
	return home.With("PATH="+home.Bin+":"+dir+":"+os.Getenv("PATH"), "GOPROXY=off")
}

func goModule(repo *harness.Repo, dir, tool, server string) *harness.Repo {
	return repo.Write(dir+"/go.mod", "module "+dir+"\n").Write(dir+"/a.go", sampleGo).Write(dir+"/index", sampleIndex()).
		Write(dir+"/tool.sh", tool).Write(dir+"/server.sh", server)
}

// answering is a language server that finds every definition in one file, outside the commit. It holds a lock
// while it lives.
const answering = `
mkdir -p ~/go/pkg/mod/dep.example@v1.0.0
printf 'package dep\n\nfunc Far() {} // far away\n' >~/go/pkg/mod/dep.example@v1.0.0/far.go
exec 9>"/tmp/server-${PWD##*/}"; flock 9
while read -r _ size && read -r _; do
	id=$(dd bs=1 count="${size%?}" 2>/dev/null | grep -o '"id":[0-9]*') || continue
	body='{'$id',"result":{"uri":"file://'$HOME'/go/pkg/mod/dep.example@v1.0.0/far.go","range":{"start":{"line":2,"character":5}}}}'
	printf 'Content-Length: %d\r\n\r\n%s' ${#body} "$body"
done`

func TestBadIndexesGiveANoticeAndSpareTheOthers(t *testing.T) {
	t.Parallel()
	home, repo := withStandIns(t), harness.NewRepo(t)
	goModule(repo, "crash", "echo 'panic: out of ideas' >&2; exit 2", "")
	goModule(repo, "cut", "head -c 30 index", "")
	goModule(repo, "empty", "", "")
	goModule(repo, "huge", `printf '\022\377\377\377\377\017'`, "")
	goModule(repo, "sound", "cat index", "").Commit("Start")
	intel := func(args ...string) harness.Result {
		return home.Run("cb-intel", append([]string{"-C", repo.Dir}, args...)...)
	}

	result := intel("index", "HEAD")
	want := []string{"failed scip-go failed (exit status 2): panic: out of ideas", "failed the index is cut short", "failed scip-go found no files", "failed the index is over the limit", "ready "}
	for i, state := range records[api.ProjectState](t, result.Stdout) {
		wantText(t, string(state.Phase)+" "+state.Detail, want[i])
	}
	if wantText(t, result.Stderr, "go:sound: ready, 1 file"); result.Code != 0 {
		t.Errorf("%+v", result)
	}
	if result := intel("index", "HEAD", "--project", "go:cut"); result.Code != 1 {
		t.Errorf("with no project indexed: %+v", result)
	}
	wantText(t, intel("log", "HEAD", "go:crash").Stdout, "out of ideas")
	wantText(t, intel("def", "HEAD", "cut/a.go:5:12").Stdout, `"line":3,"column":6,"source":"search"`)
	wantText(t, intel("def", "HEAD", "cut/a.go:5:12", "--source", "scip").Stderr, "no index covers cut/a.go")
	wantText(t, intel("def", "HEAD", "sound/a.go:5:12").Stdout, `"line":3,"column":6,"source":"scip"`)

	home.Output("cb", "stop")
	stored, _ := filepath.Glob(filepath.Join(home.Dir, "cache", "index", "*", "*.xref"))
	if len(stored) != 1 || os.Truncate(stored[0], 40) != nil {
		t.Fatal(stored)
	}
	result = intel("def", "HEAD", "sound/a.go:5:12")
	wantText(t, result.Stdout, `"source":"search"`)
	wantText(t, result.Stderr, "go:sound: the stored index is damaged")
	wantText(t, intel("index", "HEAD", "--project", "go:sound").Stderr, "go:sound: ready")
}

func TestServersThatHangOrFloodGiveWayToSearch(t *testing.T) {
	t.Parallel()
	home, repo := withStandIns(t), harness.NewRepo(t)
	goModule(repo, "hang", "", "exec tail -f /dev/null")
	goModule(repo, "flood", "", `yes "$(printf 'Content-Length: 15\r\n\r\n{"method":"x"}')"`)
	goModule(repo, "crash", "", "echo 'fatal: no' >&2; exit 3").Commit("Start")
	client, lease := leased(t.Context(), t, home)
	head := api.RevParams{Repo: api.Path(repo.Dir), Rev: repo.Rev("HEAD")}
	if _, err := api.VMOpen.Call(t.Context(), client, api.VMOpenParams{Token: lease, Repo: head.Repo, Rev: head.Rev}); err != nil {
		t.Fatal(err)
	}
	for dir, notice := range map[string]string{"hang": "gopls has not answered yet", "flood": "gopls: it flooded", "crash": "fatal: no"} {
		at := positionOf(head, dir+"/a.go:5:12")
		at.Lease = lease
		harness.Eventually(t, notice, func() bool {
			found, result, err := api.IntelDefinition.Collect(t.Context(), client, at)
			if err != nil || result.Source != api.SourceSearch || len(found) == 0 {
				t.Fatal(dir, found, result, err)
			}
			return strings.Contains(result.Notice, notice)
		})
	}
}

func TestTheServerUsedLongestAgoMakesRoom(t *testing.T) {
	t.Parallel()
	home, repo := withStandIns(t), harness.NewRepo(t)
	for dir := range strings.SplitSeq("abcdefg", "") {
		goModule(repo, dir, "", answering)
	}
	client, lease := leased(t.Context(), t, home)
	head := api.RevParams{Repo: api.Path(repo.Commit("Start").Dir), Rev: repo.Rev("HEAD")}
	for dir := range strings.SplitSeq("abcdefag", "") {
		at := positionOf(head, dir+"/a.go:5:28")
		at.Lease, at.Patient = lease, true
		wantPlaces(t.Context(), t, client, api.IntelDefinition, at, api.SourceLSP, "dep.example@v1.0.0/far.go:3:6")
	}
	harness.Eventually(t, "b's server alone to go", func() bool {
		const servers = `cd /tmp; for lock in server-?; do flock -n $lock true || printf %s ${lock#*-}; done`
		return inSandbox(t.Context(), t, client, lease, head, servers) == "acdefg"
	})
}

// inSandbox returns what a line of shell prints in a lease's sandbox.
func inSandbox(ctx context.Context, t *testing.T, client *wire.Client, lease string, rev api.RevParams, line string) string {
	t.Helper()
	box, err := api.VMOpen.Call(ctx, client, api.VMOpenParams{Token: lease, Repo: rev.Repo, Rev: rev.Rev})
	var out strings.Builder
	if err == nil {
		_, err = api.VMExec.Call(ctx, client, api.VMExecParams{
			SandboxParams: api.SandboxParams{Token: lease, Sandbox: box.ID}, SandboxCommand: api.SandboxCommand{Argv: []string{"sh", "-c", line}},
		}, wire.Streams{Stdout: &out})
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAWindowIndexesItsChange(t *testing.T) {
	t.Parallel()
	home, repo := withStandIns(t), harness.NewRepo(t)
	goModule(repo, "bad", "echo 'panic: out of ideas' >&2; exit 2", "")
	goModule(repo, "p", "cat index", answering).Replace("p/a.go", "n int", "").Commit("Start").Branch("work").Write("p/a.go", sampleGo).Commit("Take n")
	w := openWide(home, repo).WaitFor("func A(n int)").Keys("g", "s").WaitFor("Callers by search", "signature changed")
	w.WaitFor("sandbox?").Keys("g", "x").WaitFor("go:p", "no index").ClickOn("Yes")
	w.WaitMatch(`✓ go:p +1 file`).WaitMatch(`✕ go:bad +failed`).WaitFor("1 not indexed")
	w.ClickOn("go:bad").WaitFor("$ indexing bad with scip-go").Keys("x")

	w.Keys("g", "s").WaitFor("Callers by scip", "1 caller,", "1 untouched").Keys("j", "enter").WaitFor("5:12").Keys("K").WaitFor("[31mindexed.").Keys("$").WaitGone("[31mindexed.")
	w.Keys("/").Type("Far").Keys("enter")
	harness.Eventually(t, "the server", func() bool {
		return w.Keys("g", "d").WaitMatch(`Far \((lsp|scip|search)\)`).Screen().Contains("Far (lsp)")
	})
	w.WaitFor("// far away", "dep.example@v1.0.0/far.go", "read-only").Keys("c").WaitFor("no part of the review").Keys("ctrl-o").WaitFor("func A(n int)")

	w.ClickOn("Index on opening").WaitMatch(`Index on opening +off`).ClickOn("any version").Type("1.99").Keys("enter").WaitFor("1.99 from settings")
	wantText(t, contentOf(filepath.Join(home.Dir, "config.toml")), `"go:bad" = "1.99"`)
}

// openByHand opens a change to one Go module, whose sandbox does not start unasked.
func openByHand(t *testing.T) *harness.Terminal {
	home, repo := withStandIns(t), harness.NewRepo(t)
	home.Output("cb", "config", "set", "sandbox.auto_start", "false")
	goModule(repo, "p", "cat index", answering).Replace("p/a.go", "n int", "").Commit("Start").Branch("work").Write("p/a.go", sampleGo).Commit("Take n")
	return openWide(home, repo).WaitFor("func A(n int)")
}

func TestASandboxStartedByHandIsIndexed(t *testing.T) {
	t.Parallel()
	w := openByHand(t).Keys("g", "x").WaitFor("go:p", "no index")
	w.Keys(":").Type("start-sandbox").Keys("enter").WaitMatch(`✓ go:p +1 file`)
}

func TestIndexingWaitsForTheRunThatStartedTheSandbox(t *testing.T) {
	t.Parallel()
	w := runIn(openByHand(t), "printf 'so %s' far; tail -f /dev/null").WaitFor("│ so far")
	w.Keys("g", "x").WaitFor("go:p", "no index")
	w.Keys(":").Type("stop-run").Keys("enter").WaitMatch(`✓ go:p +1 file`)
}

// offline returns a home that has Go, none of its tools and no way to get them.
func offline(t *testing.T) *harness.Home {
	home := harness.NewHome(t)
	home.Output("cb", "config", "set", "sandbox.provider", "namespace", "egress.presets", "none")
	goProgram, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	return home.With("PATH="+home.Bin+":"+filepath.Dir(goProgram)+":/usr/bin:/bin", "GOPROXY=off")
}

func TestOfflineTheCardSaysWhyAndSearchAnswers(t *testing.T) {
	t.Parallel()
	home, repo := offline(t), goModule(harness.NewRepo(t), "p", "", "").Commit("Start")
	w := openWide(home, repo).WaitFor("package p").Keys("g", "I").WaitFor("cannot install scip-go", "GOPROXY=off")
	w.Keys("esc", "/").Type("A();").Keys("enter")
	w.Keys("g", "d").WaitFor("A (search)")
	w.Keys("l").WaitFor("3:7") // the notice can be long enough to cover the position
}

func TestALookupFailsIfItsOnlySourceCannotBeInstalled(t *testing.T) {
	t.Parallel()
	home, repo := offline(t), goModule(harness.NewRepo(t), "p", "", "").Commit("Start")
	for _, verb := range []string{"def", "hover"} {
		result := home.Run("cb-intel", "-C", repo.Dir, verb, "HEAD", "p/a.go:5:12", "--source", "lsp")
		if wantText(t, result.Stderr, "cannot install gopls"); result.Code != 1 {
			t.Errorf("%s: %+v", verb, result)
		}
	}
	wantText(t, home.Output("cb-intel", "-C", repo.Dir, "def", "HEAD", "p/a.go:5:12", "--live"), `"source":"search"`)
}
