package transfer

import (
	"context"
	"fmt"
	"io"
	"strings"

	"code-browser/lib/api"
)

// Init makes Dir a bare repository for ids like the given one, unless it is one already.
func (c Clone) Init(ctx context.Context, id string) error {
	format := "sha1"
	if len(id) > 40 {
		format = "sha256"
	}
	j := c.job("init", "--quiet", "--bare", "--template=", "--object-format="+format)
	j.env = append(j.env, "GIT_DEFAULT_REF_FORMAT=files")
	_, err := j.run(ctx)
	return err
}

// Refs returns the commit of each ref that is not symbolic.
func (c Clone) Refs(ctx context.Context) (map[string]string, error) {
	listing, err := c.local(ctx, "", "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
	refs := map[string]string{}
	for line := range strings.Lines(listing) {
		if fields := strings.Split(strings.TrimRight(line, " \n"), " "); len(fields) == 2 {
			refs[fields[0]] = fields[1]
		}
	}
	return refs, err
}

// Receive stores a pack, whose objects git names by their content whatever the sender says, and replaces the refs.
func (c Clone) Receive(ctx context.Context, pack io.Reader, head, trunk api.Revision) error {
	j := c.job("index-pack", "-v", "--stdin", "--fix-thin", fmt.Sprint("--max-input-size=", int64(api.MaxMirrorPack)))
	j.stream = pack
	if _, err := j.run(ctx); err != nil {
		return err
	}
	symbolic := map[string]string{"HEAD": "refs/heads/" + head.Label}
	wanted := map[string]string{symbolic["HEAD"]: head.Commit}
	if trunk.Label != "" {
		ref := "refs/remotes/origin/" + trunk.Label
		symbolic["refs/remotes/origin/HEAD"], wanted[ref] = ref, trunk.Commit
	}
	if err := c.replaceRefs(ctx, wanted); err != nil {
		return err
	}
	for name, target := range symbolic {
		if _, err := c.local(ctx, "", "symbolic-ref", name, target); err != nil {
			return err
		}
	}
	_, _ = c.local(ctx, "", "gc", "--auto", "--quiet") // the mirror is good either way
	return ctx.Err()
}

func (c Clone) replaceRefs(ctx context.Context, wanted map[string]string) error {
	present, err := c.Refs(ctx)
	var deletions, updates, tips string
	for ref := range present {
		if wanted[ref] == "" {
			deletions += "delete " + ref + "\x00\x00"
		}
	}
	for ref, commit := range wanted {
		updates, tips = updates+"update "+ref+"\x00"+commit+"\x00\x00", tips+commit+"\n"
	}
	for ref := range wanted {
		if err == nil { // before any ref has been deleted for its sake
			_, err = c.local(ctx, "", "check-ref-format", ref)
		}
	}
	if err == nil { // later packs leave out whatever a ref leads to, so all of that must be here
		_, err = c.local(ctx, tips, "rev-list", "--objects", "--quiet", "--stdin", "--not", "--all")
	}
	// One transaction cannot both delete a/b and create a.
	for _, transaction := range []string{deletions, updates} {
		if err == nil && transaction != "" {
			_, err = c.local(ctx, transaction, "update-ref", "-z", "--stdin")
		}
	}
	return err
}
