package settings

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// onDisk returns layers whose user file holds content.
func onDisk(t *testing.T, content string) Layers {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	check(t, os.WriteFile(path, []byte(content), 0o640))
	return Layers{Commands: commands, User: Read(path), Location: app}
}

func TestAWriteTouchesOnlyItsKey(t *testing.T) {
	set, unset := Edit{Key: "view.wrap", Value: "OFF"}, Edit{Key: "view.wrap", Unset: true}
	keys := func(value string) Edit { return Edit{Key: "keys.top", Value: value} }
	const own = `repos."` + app + `"`
	for _, c := range []struct {
		scope         Scope
		edit          Edit
		before, after string
	}{
		{User, set, "", "[view]\nwrap = false\n"},
		{User, set, "# mine", "# mine\n\n[view]\nwrap = false\n"},
		{User, set, "[view] # a\n  wrap   =  true   # b\n", "[view] # a\n  wrap   =  false   # b\n"},
		{User, set, "[view]\n\tfold = true # a\n\n# b\n[keys]\n", "[view]\n\tfold = true # a\n\twrap = false\n\n# b\n[keys]\n"},
		{User, set, "[view]\r\n[keys]\r\n", "[view]\r\nwrap = false\r\n[keys]\r\n"},
		{User, set, "view.fold = true", "view.fold = true\nview.wrap = false"},
		{User, set, "view = { fold = true } # a\n", "view = { fold = true, wrap = false } # a\n"},
		{User, set, "view = {}", "view = { wrap = false }"},
		{User, set, "x = '''\n[view]\nwrap = 1'''\n", "x = '''\n[view]\nwrap = 1'''\n\n[view]\nwrap = false\n"},
		{User, unset, "[view]\n  wrap = true\nfold = true\n", "[view]\nfold = true\n"},
		{User, unset, "[view]\nwrap = true # why\n", "[view]\n# why\n"},
		{User, unset, "view = { wrap = true, fold = true }", "view = { fold = true }"},
		{User, unset, "view = { fold = true, wrap = true }", "view = { fold = true }"},
		{User, unset, "# nothing", "# nothing"},
		{User, Edit{Key: "veiw.wrap", Unset: true}, "veiw.wrap = true\n", ""},
		{User, keys(`Ctrl+G, ", comma`), "keys.top = [\n 'a',\n] # b", `keys.top = ["ctrl-g", "\"", ","] # b`},
		{User, keys(`["[", "g g"]`), "[keys]", "[keys]\n" + `top = ["[", "g g"]`},
		{User, keys("["), "[keys]", "[keys]\n" + `top = "["`},
		{User, keys("none"), "[keys]", "[keys]\ntop = []"},
		{UserRepo, set, "view.wrap = true\n", "view.wrap = true\n\n[" + own + ".view]\nwrap = false\n"},
		{UserRepo, set, "[repos.'" + app + ".git']\nview.fold = true\n", "[repos.'" + app + ".git']\nview.fold = true\nview.wrap = false\n"},
		{UserRepo, set, own + " = { keys = { top = 'x' } }", own + " = { keys = { top = 'x' }, view.wrap = false }"},
		{UserRepo, unset, "view.wrap = true\n" + own + ".view.wrap = true\n", "view.wrap = true\n"},
	} {
		for _, encoding := range []text.Encoding{text.UTF8, text.UTF8BOM, text.UTF16LE, text.UTF16BE, text.Latin1} {
			comment := "# é" + document{source: c.before}.eol()
			if c.before == "" {
				comment = ""
				encoding = text.UTF8
			}
			layers := onDisk(t, encode(comment+c.before, encoding))
			written, err := layers.Write(c.scope, c.edit)
			if got := Read(layers.User.Name).raw; err != nil || got != encode(comment+c.after, encoding) || written.raw != got {
				t.Errorf("%+v on %q in %s gives %q, %v; want %q", c.edit, c.before, encoding, got, err, c.after)
			}
		}
	}
}

func TestARefusedWriteChangesNothing(t *testing.T) {
	for _, c := range []struct {
		content string
		scope   Scope
		edit    Edit
		code    wire.Code
		want    string
	}{
		{"", User, Edit{Key: "view.tab_width", Value: "0"}, wire.Invalid, "from 1 to 16"},
		{"", User, Edit{Key: "view.warp", Value: "true"}, wire.NotFound, "did you mean view.wrap?"},
		{"", User, Edit{Key: "keys.dwon", Unset: true}, wire.NotFound, "did you mean keys.down?"},
		{"", User, Edit{Key: "repository.trusted_branch", Value: "main"}, wire.Invalid, "-C REPO"},
		{"", UserRepo, Edit{Key: "sandbox.auto_start", Value: "true"}, wire.Denied, "locked by repo:1"},
		{"", Repo, Edit{Key: "view.tab_width", Value: "2"}, wire.Invalid, "only your own"},
		{"\nbroken", User, Edit{Key: "view.wrap", Value: "true"}, wire.Conflict, "config.toml:2: "},
		{"keys = 1", User, Edit{Key: "keys.top", Value: "x"}, wire.Conflict, "by hand"},
		{strings.Repeat("#", MaxFile-1), User, Edit{Key: "view.wrap", Value: "true"}, wire.Limit, "limit"},
	} {
		layers := onDisk(t, c.content)
		layers.Repo = Parse("repo", "sandbox.auto_start = false\nlocks.keys = ['sandbox.auto_start']")
		_, err := layers.Write(c.scope, Edit{Key: "view.fold", Value: "true"}, c.edit)
		if wire.CodeOf(err) != c.code || !strings.Contains(err.Error(), c.want) || Read(layers.User.Name).raw != c.content {
			t.Errorf("%+v gives %s: %v; want %s: %s, and no change", c.edit, wire.CodeOf(err), err, c.code, c.want)
		}
	}
}

func TestWritersKeepTheSymlinkTheModeAndEachOthersKeys(t *testing.T) {
	layers := onDisk(t, "")
	target, link := layers.User.Name, filepath.Join(t.TempDir(), "link.toml")
	relative, err := filepath.Rel(filepath.Dir(link), target)
	check(t, err)
	check(t, os.Symlink(relative, link))
	check(t, os.Chmod(target, 0o640))
	layers.User = Read(link)
	var writers sync.WaitGroup
	for _, c := range commands {
		writers.Go(func() {
			if _, err := layers.Write(User, Edit{Key: "keys." + c.ID, Value: "none"}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	info, err := os.Stat(target)
	check(t, err)
	if _, err := os.Readlink(link); err != nil || info.Mode() != 0o640 || len(Read(target).entries) != len(commands) {
		t.Errorf("link: %v, mode %v, content %q", err, info.Mode(), Read(target).raw)
	}
	check(t, os.Chmod(target, 0o440))
	if _, err := layers.Write(User, Edit{Key: "view.fold", Value: "true"}); wire.CodeOf(err) != wire.Denied {
		t.Errorf("a read-only file gives %v", err)
	}
}

func TestAWatchFollowsEveryKindOfSave(t *testing.T) {
	dir := t.TempDir()
	path, other := filepath.Join(dir, "later", "config.toml"), filepath.Join(dir, "other")
	ctx, cancel := context.WithCancel(t.Context())
	versions := make(chan File, 1)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	first := Read(path)
	watching.Go(func() { Watch(ctx, first, func(f File) { versions <- f }) })
	expect := func(what string, width, problems int) {
		t.Helper()
		if got := (Layers{User: <-versions}).Resolve(); got.View.TabWidth != width || len(got.Problems) != problems || !got.Sandbox.AutoStart {
			t.Fatalf("after %s: %+v", what, got)
		}
	}
	save := func(path, content string) { check(t, os.WriteFile(path, []byte(content), 0o600)) }

	save(other, "view.tab_width = 2")
	check(t, os.Mkdir(filepath.Dir(path), 0o700))
	check(t, os.Rename(other, path))
	expect("a rename into a new directory", 2, 0)
	save(path, "view.tab_width = 3")
	expect("a write in place", 3, 0)
	for _, broken := range []string{"view.tab_width = ", "view.tab_width"} {
		save(path, broken)
		expect("a slip", 3, 1)
	}
	save(other, "view.tab_width = 5")
	check(t, os.Symlink(other, path+".new"))
	check(t, os.Rename(path+".new", path))
	expect("a symlink", 5, 0)
	check(t, os.Remove(other))
	expect("removing its target", 4, 0)
}

// Write checks its own work, so the worst that a slip in the scanner could do is refuse an edit or miss a key.
func FuzzAKeyCanBeAddedToAnyFile(f *testing.F) {
	f.Add("a.b = [1, {c = \"]\"}] # d\n['e'.\"f\\\"\"]\ng = { h = 1979-05-27 07:32:00Z, i = \"\"\"\"j\"\"\"\" }\n[[k]]\nl = ''")
	f.Fuzz(func(t *testing.T, content string) {
		file := Parse("user", content)
		if source, _ := text.Decode([]byte(content)); file.fault != nil || source != content || strings.Contains(content, "view") {
			return
		}
		edited, err := Layers{User: file}.edit(User, Edit{Key: "view.wrap", Value: "false"})
		if wire.CodeOf(err) != wire.Limit && (err != nil || (Layers{User: edited}).Resolve().View.Wrap) {
			t.Errorf("%q gives %q, %v", content, edited.raw, err)
		}
	})
}
