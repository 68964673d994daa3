package command

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"code-browser/cb-intel/internal/highlight"
	"code-browser/cb-intel/internal/impact"
	"code-browser/cb-intel/internal/navigate"
	"code-browser/cb-intel/internal/render"
	"code-browser/cb-intel/internal/structure"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/worker"
	"code-browser/cb-intel/internal/workshop"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// gcPercent trades some of this background process's time for a smaller heap.
const gcPercent = 50

func serve(p profile.Profile, server *wire.Server) (shutdown func(), err error) {
	debug.SetGCPercent(gcPercent)
	client := &wire.Client{Dial: p.Dial}
	workers := worker.NewPool(runtime.GOMAXPROCS(0), workerCommand)
	structures := structure.New(client, workers, filepath.Join(p.Cache, "structure"))
	structures.Register(server)
	library := survey.New(client, filepath.Join(p.Cache, "index"), p.Config)
	tools := workshop.New(client, library, structures)
	tools.Register(server)
	lookups := navigate.New(library, tools, structures)
	lookups.Register(server)
	api.IntelImpact.Handle(server, impact.Service{Git: client, Library: library, Structure: structures, Navigate: lookups}.Impact)
	fetch := func(ctx context.Context, params api.BlobParams) ([]byte, error) {
		if content, ok := lookups.Blob(params.Blob); ok {
			return content, nil
		}
		blob := blobBuffer()
		_, err := api.GitBlob.Call(ctx, client, params, blob)
		return blob.Bytes(), err
	}
	colours := highlight.New(fetch, structures.Colours, restart)
	api.IntelHighlight.Handle(server, colours.Highlight)
	(&render.Service{Client: client, Workers: workers, Colours: colours.Snippet}).Register(server)
	return func() {
		tools.Close()
		structures.Close()
	}, nil
}

// workerCommand passes on CB_HOME alone, by which the processes of one instance can be told from another's.
func workerCommand() (*exec.Cmd, error) {
	program, err := build.Sibling(worker.Program)
	cmd := exec.Command(program)
	cmd.Env = []string{"CB_HOME=" + os.Getenv("CB_HOME")}
	return cmd, err
}

// restart frees the core that a lexer has taken. The supervisor starts a new process for the next call.
func restart(language string) {
	slog.Error("exiting, because a lexer is in an endless loop", "language", language)
	os.Exit(1)
}

// blobBuffer returns what collects a blob that is small enough to colour.
func blobBuffer() *bounded.Buffer {
	return bounded.NewBuffer(highlight.MaxSize, wire.Errorf(wire.Limit, "files over %d MiB are not coloured", highlight.MaxSize>>20))
}
