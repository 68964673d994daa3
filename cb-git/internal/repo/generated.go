package repo

import (
	"context"
	"strings"

	"code-browser/cb-git/internal/generated"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A judge says which files a base commit takes to be generated. It serves one request.
type judge struct {
	repo       *Repo
	base       string
	attributes map[string]generated.Attributes // by directory: "" or ending in a slash
}

func (r *Repo) judge(base string) judge { return judge{r, base, map[string]generated.Attributes{}} }

// generated reports whether a change may start folded. Start returns the start of a blob. Evidence that cannot be read
// counts for nothing, so a file in doubt is shown.
func (j judge) generated(ctx context.Context, c api.Change, start func(id string) ([]byte, error)) (bool, error) {
	generated, err := j.weigh(ctx, c, start)
	if code := wire.CodeOf(err); code == wire.NotFound || code == wire.Invalid {
		return false, nil
	}
	return generated, err
}

func (j judge) weigh(ctx context.Context, c api.Change, start func(id string) ([]byte, error)) (bool, error) {
	if c.OldMode != "" && !isRegular(c.OldMode) || c.NewMode != "" && !isRegular(c.NewMode) {
		return false, nil
	}
	// Both names must qualify, or moving a file would be a way to fold it.
	byName := true
	for _, path := range []api.Path{c.BasePath(), c.Path} {
		verdict, err := j.verdict(ctx, string(path))
		if err != nil || verdict == generated.No {
			return false, err
		}
		byName = byName && (verdict == generated.Yes || generated.IsLockfile(string(path)))
	}
	if byName || c.OldBlob == "" {
		return byName, nil
	}
	for _, id := range []string{c.OldBlob, c.NewBlob} {
		if id == "" {
			continue
		}
		if content, err := start(id); err != nil || !generated.HasHeader(content) {
			return false, err
		}
	}
	return true, nil
}

// verdict asks the .gitattributes of each directory above path, nearest first.
func (j judge) verdict(ctx context.Context, path string) (generated.Verdict, error) {
	for end := len(path); end >= 0; {
		end = strings.LastIndexByte(path[:end], '/')
		attributes, err := j.attributesIn(ctx, path[:end+1])
		if verdict, matched := attributes.Match(path[end+1:]); matched || err != nil {
			return verdict, err
		}
	}
	return generated.Unspecified, nil
}

func (j judge) attributesIn(ctx context.Context, dir string) (generated.Attributes, error) {
	attributes, known := j.attributes[dir]
	if known {
		return attributes, nil
	}
	entry, err := j.repo.lookup(ctx, j.base, api.Path(dir+".gitattributes"))
	if err != nil {
		return nil, err
	}
	if isRegular(entry.Mode) {
		content, err := j.repo.peek(ctx, entry.Blob, generated.MaxAttributes+1)
		if err != nil {
			return nil, err
		}
		if len(content) <= generated.MaxAttributes {
			attributes = generated.ParseAttributes(string(content))
		}
	}
	j.attributes[dir] = attributes
	return attributes, nil
}
