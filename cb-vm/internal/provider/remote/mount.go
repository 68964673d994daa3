package remote

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"os"
	"sync"

	"code-browser/cb-vm/internal/layer"
	"code-browser/lib/rest"
)

// Mount names a layer by its content, and uploads it only if the server lacks it. Every step is safe to repeat.
func (p *peer) Mount(ctx context.Context, tool, path string) error {
	mount := rest.Mount{Tool: tool}
	if path != "" {
		digest, err := layer.Digest(path)
		if err != nil {
			return err
		}
		mount.Layer = "sha256-" + digest
	}
	return p.insist(ctx, func() error {
		l, err := p.linked(ctx)
		if err != nil {
			return err
		}
		// Only the link has a heartbeat to show that the network is down.
		attempt, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(l.ctx, cancel)()
		if err = p.mount(attempt, mount, path); err != nil && l.ctx.Err() != nil {
			return rest.ErrLost
		}
		return err
	})
}

func (p *peer) mount(ctx context.Context, mount rest.Mount, path string) error {
	client := p.client.Load()
	err := client.Mount(ctx, p.id, mount)
	if !rest.NotFound.Of(err) || path == "" {
		return err
	}
	if err := p.provider.uploads.send(ctx, client, mount.Layer, path); err != nil {
		return err
	}
	return client.Mount(ctx, p.id, mount)
}

// uploads keeps sandboxes that start together from each sending the same layer.
type uploads struct {
	going sync.Map // by name, a channel that is closed when the upload has ended
}

func (u *uploads) send(ctx context.Context, client *rest.Client, name, path string) error {
	mine := make(chan struct{})
	defer close(mine)
	for {
		other, busy := u.going.LoadOrStore(name, mine)
		if !busy {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer u.going.Delete(name)
	if has, err := client.HasLayer(ctx, name); has || err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	body := compressed(file)
	defer body.Close()
	if err := client.PutLayer(ctx, name, body); !rest.Conflict.Of(err) {
		return err
	}
	return nil
}

func compressed(from io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		pending := bufio.NewWriterSize(w, 64<<10)
		to, _ := gzip.NewWriterLevel(pending, gzip.BestSpeed) // the level is valid
		_, err := io.Copy(to, from)
		w.CloseWithError(cmp.Or(err, to.Close(), pending.Flush()))
	}()
	return r
}
