package settings

import (
	"cmp"
	"context"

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
	atTip := api.RangeParams{Repo: dir, Base: tip.Commit, Head: tip.Commit}
	file, err := api.GitFile.Call(ctx, c, api.FileParams{RangeParams: atTip, Path: RepositoryFile})
	switch {
	case wire.CodeOf(err) == wire.NotFound:
		return File{Name: name}, nil
	case err != nil:
		return faulty(name, 0, err.Error()), err
	case file.NewMode != api.ModeFile && file.NewMode != api.ModeExecutable:
		return faulty(name, 0, "this is a symlink or a submodule, which cb does not follow; commit the file itself"), nil
	case file.NewSize > MaxFile:
		return faulty(name, 0, tooLarge()), nil
	}
	content, _, err := api.GitBlob.Collect(ctx, c, api.BlobParams{Repo: dir, Blob: file.NewBlob}, 0)
	if err != nil {
		return faulty(name, 0, err.Error()), err
	}
	return Parse(name, string(content)), nil
}
