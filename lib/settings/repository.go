package settings

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// RepositoryFile is where a repository keeps its own settings.
const RepositoryFile = ".code-browser/config.toml"

// ReadRepository reads a repository's file from the tip of its trusted branch. With no such branch or no such file,
// the result sets nothing. After an error it is still the layer to use: it holds security keys at their strictest.
func ReadRepository(ctx context.Context, c *wire.Client, dir api.Path, choice Repository) (File, error) {
	trusted := api.TrustedParams{Repo: dir, Remote: cmp.Or(choice.TrustedRemote, choice.PrimaryRemote), Branch: choice.TrustedBranch}
	tip, err := api.GitTrusted.Call(ctx, c, trusted)
	if wire.CodeOf(err) == wire.NotFound && trusted.Remote+trusted.Branch == "" {
		return File{}, nil
	} else if err != nil {
		return faulty(RepositoryFile, 0, err.Error()), err
	}
	name := tip.Label + ":" + RepositoryFile
	var content bounded
	show := api.ShowParams{RevParams: api.RevParams{Repo: dir, Rev: tip.Commit}, Path: RepositoryFile}
	switch entry, err := api.GitShow.Call(ctx, c, show, &content); {
	case wire.CodeOf(err) == wire.NotFound:
		return File{Name: name}, nil
	case errors.Is(err, errTooLarge):
		return faulty(name, 0, tooLarge()), nil
	case err != nil:
		return faulty(name, 0, err.Error()), err
	case entry.Mode == api.ModeSymlink:
		return faulty(name, 0, "this is a symlink, which cb does not follow; commit the file itself"), nil
	}
	return Parse(name, content.held.String()), nil
}

var errTooLarge = errors.New("over MaxFile")

// bounded holds at most MaxFile bytes.
type bounded struct{ held bytes.Buffer }

func (b *bounded) Write(p []byte) (int, error) {
	if b.held.Len()+len(p) > MaxFile {
		return 0, errTooLarge
	}
	return b.held.Write(p)
}
