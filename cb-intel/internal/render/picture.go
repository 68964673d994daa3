package render

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"code-browser/cb-intel/internal/sandbox"
	"code-browser/cb-intel/internal/toolbox"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/pixels"
	"code-browser/lib/wire"
)

const (
	maxRedirects = 5
	maxDiagram   = 50_000 // bytes, as in Mermaid itself

	fetchTime   = 30 * time.Second
	drawTime    = 2 * time.Minute
	installTime = 15 * time.Minute
)

//go:embed draw.mjs
var drawScript string

// A tool is a folder of npm packages for drawScript.
type tool struct {
	name     string
	packages []string
}

var (
	svgTool     = tool{"resvg-2.6.2", []string{"@resvg/resvg-wasm@2.6.2", "svgdom@0.1.25"}}
	mermaidTool = tool{"mermaid-11.17.2", append([]string{"mermaid@11.17.2"}, svgTool.packages...)}
)

// An obstacle is not a failure, but something that the user can see to.
type obstacle api.PictureResult

func (obstacle) Error() string { return "the picture is waiting for the user" }

// A pictureJob is one call for a picture.
type pictureJob struct {
	*Service
	api.PictureParams
}

func (s *Service) picture(ctx context.Context, p api.PictureParams, w io.Writer) (api.PictureResult, error) {
	file, err := pictureJob{s, p}.raster(ctx)
	if waiting, ok := errors.AsType[obstacle](err); ok {
		return api.PictureResult(waiting), nil
	} else if err != nil {
		return api.PictureResult{}, err
	}
	encoded, err := s.do(ctx, worker.Job{Task: worker.TaskPicture, Blob: file, Side: p.Side}, new(pixels.Picture))
	if err == nil {
		_, err = w.Write(encoded)
	}
	return api.PictureResult{}, err
}

func imageBuffer() *bounded.Buffer { return newBuffer("an image", pixels.MaxFile) }

// raster returns a file for the worker to decode. What a sandbox sends is trusted no more than a repository is.
func (j pictureJob) raster(ctx context.Context) (_ []byte, err error) {
	file := imageBuffer()
	switch {
	case len(j.Mermaid) > maxDiagram:
		err = wire.Errorf(wire.Limit, "a diagram is at most %d bytes", maxDiagram)
	case j.Mermaid != "":
		return j.draw(ctx, mermaidTool, "mermaid", []byte(j.Mermaid))
	case j.URL != "":
		err = j.download(ctx, file)
	case j.Blob != "":
		_, err = api.GitBlob.Call(ctx, j.Client, api.BlobParams{Repo: j.Repo, Blob: j.Blob}, file)
	case j.Path != "":
		_, err = api.GitShow.Call(ctx, j.Client, api.ShowParams{RevParams: api.RevParams{Repo: j.Repo, Rev: j.Rev}, Path: j.Path}, file)
	default:
		err = wire.Errorf(wire.Invalid, "no image is named; give a blob, a rev and a path, a url or mermaid")
	}
	if content := file.Bytes(); err == nil && isSVG(content) {
		return j.draw(ctx, svgTool, "svg", content)
	}
	return file.Bytes(), err
}

func isSVG(file []byte) bool {
	start := bytes.TrimLeft(file[:min(len(file), 4<<10)], "\uFEFF \t\r\n")
	return bytes.HasPrefix(start, []byte("<")) && bytes.Contains(start, []byte("<svg")) && !bytes.Contains(start, []byte("<html"))
}

func (j pictureJob) box() (sandbox.Box, error) {
	if j.Sandbox == "" {
		return sandbox.Box{}, obstacle{NeedsSandbox: true}
	}
	return sandbox.Running(j.Client, j.Token, api.Sandbox{ID: j.Sandbox, Repo: j.Repo, Provider: j.Provider}), nil
}

// listed fails unless an address is on the allow-list. The proxy's mode does not count, because a request for an image
// tells its host that somebody is reading the file.
func (j pictureJob) listed(ctx context.Context, u *url.URL) error {
	port := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	if port == "" || u.User != nil {
		return wire.Errorf(wire.Invalid, "an image's address is http or https, with no user name")
	}
	target := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	switch decision, err := api.EgressCheck.Call(ctx, j.Client, api.EgressCheckParams{Target: target, Enforce: true}); {
	case err != nil || decision.Allowed:
		return err
	case decision.Needs == "" || decision.Private:
		return wire.Errorf(wire.Denied, "%s", decision.Reason)
	default:
		return obstacle{Unlisted: decision.Needs}
	}
}

// download follows redirects itself, so that each host is checked before it is asked.
func (j pictureJob) download(ctx context.Context, file *bounded.Buffer) error {
	address := j.URL
	for range maxRedirects + 1 {
		u, err := url.Parse(address)
		if err != nil {
			return wire.Errorf(wire.Invalid, "an image's address cannot be read")
		}
		if err := j.listed(ctx, u); err != nil {
			return err
		}
		box, err := j.box()
		if err != nil {
			return err
		}
		end, err := j.turns.Take(ctx, "download "+u.Host)
		if err != nil {
			return err
		}
		var log sandbox.Log
		file.Reset()
		err = box.Run(ctx, api.SandboxCommand{Dir: "/", TimeoutMS: fetchTime.Milliseconds(), Argv: []string{
			"curl", "--disable", "--silent", "--show-error", "--globoff", "--noproxy", "", "--proto", "=http,https",
			"--write-out", "%{stderr}%{http_code} %{redirect_url}", "--url", u.String(),
		}}, wire.Streams{Stdout: file, Stderr: &log})
		if end(); err != nil {
			return explained(err, &log)
		}
		status, next, _ := strings.Cut(strings.TrimSpace(log.String()), " ")
		if code, _ := strconv.Atoi(status); code == 200 {
			return nil
		} else if address = next; next == "" {
			return wire.Errorf(wire.NotFound, "%s answered with status %d", u.Host, code)
		}
	}
	return wire.Errorf(wire.Limit, "the address is redirected more than %d times", maxRedirects)
}

// explained gives a command that failed its own words, if it had any.
func explained(err error, log *sandbox.Log) error {
	if sandbox.Failed(err) {
		return wire.Errorf(wire.Unavailable, "%s", cmp.Or(log.Complaint(), err.Error()))
	}
	return err
}

// draw runs drawScript, for one picture at a time since each takes a core.
func (j pictureJob) draw(ctx context.Context, t tool, mode string, source []byte) ([]byte, error) {
	box, err := j.box()
	if err != nil {
		return nil, err
	}
	end, err := j.turns.Take(ctx, t.name)
	if err != nil {
		return nil, err
	}
	defer end()
	if err := j.install(ctx, box, t); err != nil {
		return nil, err
	}
	var log sandbox.Log
	file := imageBuffer()
	err = box.Run(ctx, api.SandboxCommand{
		Argv: []string{"node", "--input-type=module", "--eval", drawScript, mode, path.Join(api.SandboxTools, t.name)},
		Dir:  "/", Tools: []string{t.name}, TimeoutMS: drawTime.Milliseconds(),
	}, wire.Streams{Stdin: bytes.NewReader(source), Stdout: file, Stderr: &log})
	return file.Bytes(), explained(err, &log)
}

// install remembers a failure for the sandbox, or every picture on a page would try again.
func (j pictureJob) install(ctx context.Context, box sandbox.Box, t tool) error {
	if failure, known := j.failures.Load(box.ID + t.name); known {
		return failure.(error)
	}
	if done, err := box.Installed(ctx, t.name); done || err != nil {
		return err
	}
	var log sandbox.Log
	folder := path.Join(api.SandboxTools, t.name)
	err := box.Install(ctx, t.name, "npm", api.SandboxCommand{
		Argv: append([]string{"npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1"}, t.packages...),
		Dir:  folder, Env: toolbox.Mirrors(), TimeoutMS: installTime.Milliseconds(),
	}, wire.Streams{Stdout: &log, Stderr: &log})
	if sandbox.Failed(err) {
		err = fmt.Errorf("cannot install %s: %w", t.name, explained(err, &log))
		j.failures.Store(box.ID+t.name, err)
	}
	return err
}
