package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// publishedSchema is GitHub's, in the tier that has it.
var publishedSchema func() *ast.Schema

// A forgeRig is a stand-in for GitHub with a repository, and a user who has a checkout of that and a token.
type forgeRig struct {
	*testing.T
	*standin.Server
	home     *harness.Home
	origin   *harness.Repo
	checkout *harness.Repo
	client   *wire.Client
}

// A proposal is a pull request of a rig's, opened in its checkout.
type proposal struct {
	*forgeRig
	pull    *standin.Pull
	subject api.Subject
}

// newForgeRig tags as "proposed" a commit that edits lines 10 to 12 and 50 of a.txt, renames and edits old.txt, and
// deletes gone.txt.
func newForgeRig(t *testing.T) *forgeRig {
	t.Helper()
	origin := harness.NewRepo(t).Write("a.txt", harness.Lines("a %d", 1, 80)).Write("old.txt", harness.Lines("moved %d", 1, 30)).
		Write("gone.txt", "bye\n").Write("same.txt", "plain\n```\n<!-- cb:forged~000000 -->\n</details> @everyone\n").Commit("base")
	origin.Branch("change").Replace("a.txt", "a 10\na 11\na 12\n", "ten\neleven\ntwelve\n").Replace("a.txt", "a 50\n", "fifty\n").
		Rename("old.txt", "new.txt").Replace("new.txt", "moved 5\n", "five\n").Remove("gone.txt").Commit("the change").Switch("main")
	origin.Git("tag", "proposed", "change")
	origin.Git("branch", "-D", "change")

	r := &forgeRig{T: t, Server: standin.New(t, origin), origin: origin, checkout: harness.NewRepo(t)}
	if publishedSchema != nil {
		r.With(func() { r.Schema = publishedSchema() })
	}
	r.checkout.Git("pull", "--quiet", "--no-tags", origin.Dir, "main")
	r.checkout.Git("remote", "add", "origin", r.CloneURL())
	r.home = harness.NewHome(t)
	r.home.Env = []string{"GH_HOST=" + r.Host(), "GH_ENTERPRISE_TOKEN=" + standin.Token}
	r.configure("auth = 'environment'\nwrite_interval = 0")
	return r
}

// configure sets the github section. It always names the stand-in as the only host.
func (r *forgeRig) configure(lines string) {
	r.check(os.WriteFile(filepath.Join(r.home.Dir, "config.toml"), fmt.Appendf(nil, "[github]\nhosts = ['%s']\n%s\n", r.URL, lines), 0o600))
}

func (r *forgeRig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// wire starts the supervisor, and holds it for as long as the test lasts.
func (r *forgeRig) wire() *wire.Client {
	if r.client == nil {
		r.client = r.home.Client()
	}
	return r.client
}

// propose opens another pull request with the change, and opens that in the checkout.
func (r *forgeRig) propose() *proposal {
	r.Helper()
	r.origin.Git("branch", "topic", "proposed")
	p := &proposal{forgeRig: r, pull: r.Propose("Spell the numbers", "main", "topic")}
	return p.open()
}

// attachAnother opens another pull request with the change, and makes that the subject's.
func (p *proposal) attachAnother() {
	p.origin.Git("branch", "topic", "proposed")
	p.pull = p.Propose("Another try", "main", "topic")
	askStore(p, api.StoreAttach, api.AttachParams{Subject: p.subject, Address: p.pull.URL()})
}

func (p *proposal) open() *proposal {
	p.Helper()
	params := api.OpenDestinationParams{Address: p.pull.URL(), Repo: api.Path(p.checkout.Dir)}
	_, opened, err := api.StoreOpen.Collect(p.Context(), p.wire(), params)
	p.check(err)
	p.subject = opened.Subject
	return p
}

func askStore[P, R any](p *proposal, method wire.Unary[P, R], params P) R {
	p.Helper()
	result, err := method.Call(p.Context(), p.wire(), params)
	p.check(err)
	return result
}

func (p *proposal) write() api.Write {
	return api.Write{ID: api.NewID(), Subject: p.subject, Writer: "test"}
}

func (p *proposal) comment(at api.Anchor, body string) string {
	p.Helper()
	return askStore(p, api.StoreComment, api.CommentParams{Write: p.write(), Anchor: at, Content: api.Content{Body: body}}).ID
}

func (p *proposal) reply(thread, body string) string {
	p.Helper()
	return askStore(p, api.StoreReply, api.ReplyParams{Write: p.write(), Thread: thread, Content: api.Content{Body: body}}).ID
}

func (p *proposal) submit(verdict api.Verdict, summary string) {
	p.Helper()
	askStore(p, api.StoreSubmit, api.SummaryParams{Write: p.write(), Verdict: &verdict, Summary: &summary})
}

func (p *proposal) overlay() api.Overlay {
	p.Helper()
	overlay, err := api.ReadOverlay(p.Context(), p.wire(), p.subject)
	p.check(err)
	return overlay
}

func (p *proposal) fetch() api.Overlay {
	p.Helper()
	askStore(p, api.StoreFetch, p.subject)
	return p.overlay()
}

// export plans, and agrees to the plan.
func (p *proposal) export() (done api.Exported, err error) {
	plan, err := api.StorePlan.Call(p.Context(), p.wire(), p.subject)
	if err == nil {
		_, done, err = api.StoreExport.Collect(p.Context(), p.wire(), api.ExportParams{Subject: p.subject, Plan: plan.ID})
	}
	return done, err
}

func (p *proposal) mustExport() api.Exported {
	p.Helper()
	done, err := p.export()
	p.check(err)
	return done
}

func (p *proposal) published() (posts []standin.Post) {
	p.With(func() { posts = p.pull.Published() })
	return posts
}

// whereIs returns where everybody can see a text, once for each time that they can.
func (p *proposal) whereIs(text string) (places []string) {
	for _, post := range p.published() {
		places = append(places, slices.Repeat([]string{post.Where}, strings.Count(post.Body, text))...)
	}
	return places
}

// wantOnce checks that each text is published exactly once, at its place unless that is "".
func (p *proposal) wantOnce(places map[string]string) {
	p.Helper()
	for text, want := range places {
		if got := p.whereIs(text); len(got) != 1 || want != "" && got[0] != want {
			p.Errorf("%q is at %q, want it once at %q", text, got, want)
		}
	}
	p.With(func() {
		if p.pull.Pending() != nil {
			p.Errorf("a review was left pending")
		}
	})
}

// requests returns the operations that the stand-in is sent while f runs.
func (r *forgeRig) requests(f func()) (sent []standin.Request) {
	var before int
	r.With(func() { before = len(r.Requests) })
	f()
	r.With(func() { sent = slices.Clone(r.Requests[before:]) })
	return sent
}

func mutations(requests []standin.Request) (names []string) {
	for _, request := range requests {
		if request.Mutation {
			names = append(names, request.Operation)
		}
	}
	return names
}

// on has the stand-in answer the next request for an operation with a fault.
func (r *forgeRig) on(operation string, fault func() standin.Fault) {
	r.With(func() {
		r.Intercept = func(request standin.Request) standin.Fault {
			if request.Operation != operation {
				return standin.Fault{}
			}
			r.Intercept = nil
			return fault()
		}
	})
}

func (r *forgeRig) wantError(err error, code wire.Code, naming string) {
	r.Helper()
	if wire.CodeOf(err) != code || !strings.Contains(err.Error(), naming) {
		r.Errorf("got %s %v, want %s naming %q", wire.CodeOf(err), err, code, naming)
	}
}

func onLines(path api.Path, first, last int) api.Anchor {
	return api.Anchor{Path: path, Line: first, EndLine: last}
}
