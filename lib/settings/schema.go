package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"code-browser/lib/egress"
)

// maxText bounds a value that is free text, in bytes.
const maxText = 255

// A Kind is the type of a key's values.
type Kind string

// The kinds.
const (
	Bool     Kind = "bool"
	Int      Kind = "int"
	Choice   Kind = "choice"
	Name     Kind = "name" // of a remote or a branch; may be empty
	Bindings Kind = "keys"
	List     Kind = "list"
	Proxy    Kind = "proxy"
	Version  Kind = "version"
	Text     Kind = "text" // one line; may be empty

	ImagePrefix Kind = "image-prefix" // what comes before an image's name
)

// A Key describes one setting.
type Key struct {
	// Name is "section.key".
	Name string `json:"key"`
	Help string `json:"help"`
	Kind Kind   `json:"type"`
	// Choices lists every value of a Bool or a Choice. Min and Max bound an Int.
	Choices []string `json:"choices,omitempty"`
	Min     int      `json:"min,omitempty"`
	Max     int      `json:"max,omitempty"`
	Default string   `json:"default"`
	// Scopes lists where it may be set. Any stranger's repository has a trusted branch, so Repo is for harmless keys.
	Scopes []Scope `json:"scopes"`
	// Lockable lets a repository list it under [locks].
	Lockable bool `json:"lockable,omitempty"`
	// Strictest marks a security key. It is the value in force when the user's cannot be read, and the only one that a
	// repository may set.
	Strictest string `json:"strictest,omitempty"`

	// store puts a value that check has returned in its field.
	store func(*Values, string)
	// spell checks a Text, or one item of a List.
	spell func(string) (string, error)
}

// The sections, in the order of the page. The keys of "keys" are the caller's commands.
var sections = []Section{
	{Name: "view", Title: "View"},
	{Name: keysSection, Title: "Keys"},
	{Name: "repository", Title: "Repository"},
	{Name: "github", Title: "GitHub"},
	{Name: "sandbox", Title: "Sandbox"},
	{Name: "index", Title: "Index"},
	{Name: "egress", Title: "Egress"},
	{Name: "remote", Title: "Remote"},
	{Name: "mcp", Title: "Agents"},
}

var (
	userOnly      = []Scope{User, UserRepo}
	machineWide   = []Scope{User}
	perRepository = []Scope{UserRepo}
	anywhere      = []Scope{User, UserRepo, Repo}
)

var schema = slices.Concat([]Key{
	Key{
		Name: "view.theme", Default: "auto", Scopes: userOnly,
		Help: "The colours; auto asks the terminal for its background",
	}.choice(func(v *Values) *string { return &v.View.Theme }, "auto", "dark", "light"),
	Key{
		Name: "view.tab_width", Default: "4", Min: 1, Max: 16, Scopes: anywhere,
		Help: "Columns from one tab stop to the next",
	}.integer(func(v *Values) *int { return &v.View.TabWidth }),
	Key{
		Name: "view.wrap", Default: "true", Scopes: userOnly,
		Help: "Wrap long lines",
	}.boolean(func(v *Values) *bool { return &v.View.Wrap }),
	Key{
		Name: "view.removed_lines", Default: "false", Scopes: userOnly,
		Help: "Show removed lines in place",
	}.boolean(func(v *Values) *bool { return &v.View.RemovedLines }),
	Key{
		Name: "view.fold", Default: "false", Scopes: userOnly,
		Help: "Fold unchanged lines",
	}.boolean(func(v *Values) *bool { return &v.View.Fold }),
	Key{
		Name: "view.side_by_side", Default: "false", Scopes: userOnly,
		Help: "Show base and head side by side",
	}.boolean(func(v *Values) *bool { return &v.View.SideBySide }),
	Key{
		Name: "view.ignore_whitespace", Default: "false", Scopes: userOnly,
		Help: "Leave changes of whitespace unmarked",
	}.boolean(func(v *Values) *bool { return &v.View.IgnoreWhitespace }),
	Key{
		Name: "view.changed_only", Default: "false", Scopes: userOnly,
		Help: "List only the changed files when comparing",
	}.boolean(func(v *Values) *bool { return &v.View.ChangedOnly }),
	Key{
		Name: "view.sidebar", Default: "auto", Scopes: userOnly,
		Help: "The sidebar; auto shows it in a window that is wide enough",
	}.choice(func(v *Values) *string { return &v.View.Sidebar }, "auto", "shown", "hidden"),
	Key{
		Name: "view.images", Default: "auto", Scopes: userOnly,
		Help: "How pictures are drawn; auto goes by the terminal",
	}.choice(func(v *Values) *string { return &v.View.Images }, "auto", "kitty", "sixel", "blocks"),

	Key{
		Name: "repository.primary_remote", Scopes: perRepository,
		Help: "The remote to fetch; if empty, origin and upstream, or the only one",
	}.name(func(v *Values) *string { return &v.Repository.PrimaryRemote }),
	Key{
		Name: "repository.trusted_remote", Scopes: perRepository,
		Help: "The remote of the trusted branch; if empty, the primary remote",
	}.name(func(v *Values) *string { return &v.Repository.TrustedRemote }),
	Key{
		Name: "repository.trusted_branch", Scopes: perRepository,
		Help: "The branch whose settings file applies; if empty, the remote's default branch",
	}.name(func(v *Values) *string { return &v.Repository.TrustedBranch }),

	Key{
		Name: "github.auth", Default: "auto", Scopes: machineWide, Strictest: "none",
		Help: "Where a token comes from; auto tries the environment, gh and the keychain",
	}.choice(func(v *Values) *string { return &v.GitHub.Auth }, "auto", "environment", "gh", "keychain", "none"),
	Key{
		Name: "github.hosts", Default: "github.com", Scopes: machineWide,
		Help: "The hosts that the inbox asks, besides those of the open repository",
	}.list(func(v *Values) *[]string { return &v.GitHub.Hosts }, spellHost),
	Key{
		Name: "github.write_interval", Default: "1000", Min: 0, Max: 60000, Scopes: machineWide,
		Help: "Milliseconds between the writes of an export; 0 is for a server with no rate limits",
	}.integer(func(v *Values) *int { return &v.GitHub.WriteInterval }),

	Key{
		Name: "sandbox.auto_start", Default: "true", Scopes: anywhere, Lockable: true, Strictest: "false",
		Help: "Allow a sandbox to start unasked",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.AutoStart }),
	Key{
		Name: "sandbox.provider", Default: "auto", Scopes: userOnly,
		Help: "What runs sandboxes; auto takes a VM if one can run at full speed",
	}.choice(func(v *Values) *string { return &v.Sandbox.Provider }, "auto", "qemu", "vz", "namespace", "remote"),
	Key{
		Name: "sandbox.require_vm", Default: "false", Scopes: userOnly, Strictest: "true",
		Help: "Never use a sandbox that shares this machine's kernel",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.RequireVM }),
	Key{
		Name: "sandbox.emulate", Default: "false", Scopes: machineWide,
		Help: "Have qemu emulate the processor, slowly, on a machine with no hardware support",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.Emulate }),
	Key{
		Name: "sandbox.devcontainer", Default: "true", Scopes: userOnly,
		Help: "Start a repository's devcontainer in its VM",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.Devcontainer }),
	Key{
		Name: "sandbox.run_in", Default: "auto", Scopes: userOnly,
		Help: "Where your commands run; auto takes the first to have the program of the devcontainer, a language container and the sandbox itself",
	}.choice(func(v *Values) *string { return &v.Sandbox.RunIn }, "auto", "devcontainer", "sandbox"),
	Key{
		Name: "sandbox.memory_mib", Default: "4096", Min: 128, Max: 1 << 20, Scopes: userOnly,
		Help: "The memory of one sandbox",
	}.integer(func(v *Values) *int { return &v.Sandbox.MemoryMiB }),
	Key{
		Name: "sandbox.cpus", Default: "4", Min: 1, Max: 64, Scopes: userOnly,
		Help: "The processors of one sandbox, if this machine has as many",
	}.integer(func(v *Values) *int { return &v.Sandbox.CPUs }),
	Key{
		Name: "sandbox.processes", Default: "2048", Min: 64, Max: 1 << 15, Scopes: userOnly,
		Help: "The processes and threads of one sandbox",
	}.integer(func(v *Values) *int { return &v.Sandbox.Processes }),
	Key{
		Name: "sandbox.disk_gib", Default: "20", Min: 1, Max: 1 << 10, Scopes: userOnly,
		Help: "What one sandbox may write",
	}.integer(func(v *Values) *int { return &v.Sandbox.DiskGiB }),
	Key{
		Name: "sandbox.idle_seconds", Default: "900", Min: 1, Max: 7 * 24 * 3600, Scopes: userOnly,
		Help: "How long a sandbox is kept with nothing running in it",
	}.integer(func(v *Values) *int { return &v.Sandbox.IdleSeconds }),
	Key{
		Name: "sandbox.preview_port", Default: "0", Min: 0, Max: 65535, Scopes: machineWide,
		Help: "The port of this machine on which previews are served, such as one that ssh forwards; 0 takes any",
	}.integer(func(v *Values) *int { return &v.Sandbox.PreviewPort }),
	Key{
		Name: "sandbox.toolchains", Default: empty, Scopes: userOnly, Strictest: empty,
		Help: "More folders of this machine that a namespace sandbox may read, each with its bin on PATH",
	}.list(func(v *Values) *[]string { return &v.Sandbox.Toolchains }, spellFolder),
	Key{
		Name: "sandbox.env", Default: empty, Scopes: userOnly, Strictest: empty,
		Help: "Each NAME=VALUE to set in a sandbox, such as the address of a mirror",
	}.list(func(v *Values) *[]string { return &v.Sandbox.Env }, spellVariable),
	Key{
		Name: "sandbox.registries", Scopes: userOnly, Strictest: empty,
		Default: "registry-1.docker.io, ghcr.io, mcr.microsoft.com, quay.io, public.ecr.aws, gcr.io, registry.k8s.io",
		Help:    "The image registries whose layers are cached for sandboxes, each NAME or NAME:PORT",
	}.list(func(v *Values) *[]string { return &v.Sandbox.Registries }, spellRegistry),
	Key{
		Name: "sandbox.language_containers", Default: "true", Scopes: userOnly,
		Help: "In a VM, use the official image for a project's language and version",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.LanguageContainers }),
	Key{
		Name: "sandbox.pull_seconds", Default: "150", Min: 1, Max: 1800, Scopes: userOnly,
		Help: "How long each of the two attempts to pull a language container's image may take",
	}.integer(func(v *Values) *int { return &v.Sandbox.PullSeconds }),
	Key{
		Name: "sandbox.image_registry", Default: "docker.io/library", Scopes: userOnly,
		Help: "Where the official images are pulled from",
	}.imagePrefix(func(v *Values) *string { return &v.Sandbox.ImageRegistry }),
	Key{
		Name: "sandbox.images", Default: empty, Scopes: userOnly,
		Help: "Images to use instead, each ECOSYSTEM=IMAGE or ECOSYSTEM:VERSION=IMAGE",
	}.list(func(v *Values) *[]string { return &v.Sandbox.Images }, spellImage),
	Key{
		Name: "sandbox.scratch_template", Default: "true", Scopes: machineWide,
		Help: "Pull the usual language images once, in the background, for every VM to start with",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.ScratchTemplate }),
	Key{
		Name: "sandbox.reuse", Default: "true", Scopes: userOnly,
		Help: "Keep a repository's built layers and downloaded dependencies for its next window",
	}.boolean(func(v *Values) *bool { return &v.Sandbox.Reuse }),
	Key{
		Name: "sandbox.reuse_gib", Default: "20", Min: 1, Max: 1 << 12, Scopes: machineWide,
		Help: "The most that is kept so, for all repositories together",
	}.integer(func(v *Values) *int { return &v.Sandbox.ReuseGiB }),

	Key{
		Name: "index.auto", Default: "true", Scopes: userOnly,
		Help: "Index what a window opens, once its sandbox has started",
	}.boolean(func(v *Values) *bool { return &v.Index.Auto }),

	Key{
		Name: "egress.mode", Default: "enforce", Scopes: machineWide, Strictest: "enforce",
		Help: "What the proxy does with a host that is not listed: refuse it, report it or allow it",
	}.choice(func(v *Values) *string { return &v.Egress.Mode }, egress.Modes()...),
	Key{
		Name: "egress.allow", Default: empty, Scopes: machineWide, Strictest: empty,
		Help: "The hosts to allow, each NAME or *.SUFFIX, with :PORT unless it is 80 or 443",
	}.list(func(v *Values) *[]string { return &v.Egress.Allow }, spelledBy(egress.ParseRule)),
	Key{
		Name: "egress.allow_private", Default: empty, Scopes: machineWide, Strictest: empty,
		Help: "Each HOST:PORT to allow even at a private address",
	}.list(func(v *Values) *[]string { return &v.Egress.AllowPrivate }, spelledBy(egress.ParsePrivate)),
	Key{
		Name: "egress.presets", Default: "containers, devcontainers, github, packages", Scopes: machineWide, Strictest: empty,
		Help: "The groups of hosts to allow; cb-egress on its own ignores the default",
	}.list(func(v *Values) *[]string { return &v.Egress.Presets }, spellPreset),
	Key{
		Name: "egress.parent", Default: empty, Scopes: machineWide, Strictest: empty,
		Help: "The proxy through which public hosts are reached",
	}.proxy(func(v *Values) *string { return &v.Egress.Parent }),
	Key{
		Name: "egress.parent_resolves", Default: "false", Scopes: machineWide, Strictest: "false",
		Help: "Give the parent names, and trust it to refuse private addresses",
	}.boolean(func(v *Values) *bool { return &v.Egress.ParentResolves }),

	Key{
		Name: "remote.url", Scopes: machineWide,
		Help: "The address of a cb-vm serve, for remote sandboxes and dev boxes",
	}.text(func(v *Values) *string { return &v.Remote.URL }, spellServer),
	Key{
		Name: "remote.token_file", Scopes: machineWide,
		Help: "The file that holds your token for it",
	}.text(func(v *Values) *string { return &v.Remote.TokenFile }, spellFolder),
	Key{
		Name: "remote.token_command", Default: empty, Scopes: machineWide, Strictest: empty,
		Help: "Or a command that prints the token, as its words",
	}.list(func(v *Values) *[]string { return &v.Remote.TokenCommand }, func(word string) (string, error) { return word, nil }),
	Key{
		Name: "remote.ca_file", Scopes: machineWide,
		Help: "The certificate authority that vouches for it; if empty, those that this machine trusts",
	}.text(func(v *Values) *string { return &v.Remote.CAFile }, spellFolder),
	Key{
		Name: "remote.reconnect_seconds", Default: "300", Min: 1, Max: 24 * 3600, Scopes: machineWide,
		Help: "How long a remote sandbox waits for a dropped connection to come back",
	}.integer(func(v *Values) *int { return &v.Remote.ReconnectSeconds }),
}, mcpKeys)

// Schema returns every key but the bindings.
func Schema() []Key { return slices.Clone(schema) }

func (k Key) boolean(field func(*Values) *bool) Key {
	k.Kind, k.Choices = Bool, []string{"true", "false"}
	k.store = func(v *Values, text string) { *field(v) = text == "true" }
	return k
}

func (k Key) integer(field func(*Values) *int) Key {
	k.Kind, k.store = Int, func(v *Values, text string) { *field(v), _ = strconv.Atoi(text) }
	return k
}

func (k Key) name(field func(*Values) *string) Key {
	k.Kind, k.store = Name, func(v *Values, text string) { *field(v) = text }
	return k
}

func (k Key) choice(field func(*Values) *string, choices ...string) Key {
	k = k.name(field)
	k.Kind, k.Choices = Choice, choices
	return k
}

// Section returns the name of the key's section.
func (k Key) Section() string {
	section, _, _ := strings.Cut(k.Name, ".")
	return section
}

// Takes says in a few words what values the key has.
func (k Key) Takes() string {
	switch k.Kind {
	case Int:
		return fmt.Sprintf("a whole number from %d to %d", k.Min, k.Max)
	case Name:
		return "a name"
	case Bindings:
		return "a key or a list of keys"
	case List:
		return "a list"
	case Version:
		return `a version such as "3.12"`
	case ImagePrefix:
		return "a registry and a path"
	case Text:
		return "text"
	case Proxy:
		return "an http URL or none"
	}
	last := len(k.Choices) - 1
	return strings.Join(k.Choices[:last], ", ") + " or " + k.Choices[last]
}

// check returns a value in its one proper spelling.
func (k Key) check(v value) (string, error) {
	text := strings.TrimSpace(v.text)
	switch {
	case k.Kind == Bindings && v.shape == scalar:
		return checkBindings([]string{v.text})
	case k.Kind == Bindings && v.shape == list:
		return checkBindings(v.items)
	case k.Kind == List && v.shape != other:
		return k.checkList(v)
	case v.shape != scalar:
	case k.Kind == Version:
		return k.checkVersion(v)
	case k.Kind == ImagePrefix:
		return k.checkImagePrefix(text)
	case k.Kind == Text:
		return k.checkText(text)
	case k.Kind == Proxy:
		_, err := egress.ParseParent(text)
		return text, err
	case k.Kind == Int:
		if n, err := strconv.Atoi(text); err == nil && n >= k.Min && n <= k.Max {
			return strconv.Itoa(n), nil
		}
	case k.Kind == Name:
		if isRefName(text) {
			return text, nil
		}
	default:
		if text = strings.ToLower(text); k.Kind == Bool {
			text = spellBool(text)
		}
		if slices.Contains(k.Choices, text) {
			return text, nil
		}
	}
	return "", fmt.Errorf("%s cannot be %.60q; give %s", k.Name, v.text, k.Takes())
}

func spellBool(word string) string {
	switch word {
	case "yes", "on", "1":
		return "true"
	case "no", "off", "0":
		return "false"
	}
	return word
}

// isRefName keeps out what git would read as more than a name.
func isRefName(s string) bool {
	return len(s) <= maxText && !strings.HasPrefix(s, "-") && !strings.ContainsAny(s, `~^:?*[\ `) &&
		!strings.Contains(s, "..") && !strings.Contains(s, "@{") && !strings.ContainsFunc(s, unicode.IsControl)
}

// literal writes a value that check has returned as TOML.
func (k Key) literal(text string) string {
	switch k.Kind {
	case Bool, Int:
		return text
	case List:
		return listLiteral(text)
	case Bindings:
		keys := splitBindings(text)
		for i, key := range keys {
			keys[i] = quote(key)
		}
		if len(keys) == 1 {
			return keys[0]
		}
		return "[" + strings.Join(keys, ", ") + "]"
	}
	return quote(text)
}
