package toolbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"

	"github.com/BurntSushi/toml"
)

// A mirror is a setting of the user's that says where a package manager downloads from.
type mirror struct {
	// variables carry it into a sandbox. On the host any of them gives it, or else a key in one of the files.
	variables []string
	key       string
	files     []string
}

// userInfo matches a name and password in a URL.
var userInfo = regexp.MustCompile(`://[^/,|]*@`)

// Mirrors returns the variables that make a sandbox's package managers download from where the user's do. It reads
// their settings without running them, and passes on no credentials.
func Mirrors() (env []string) {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	goEnv := []string{filepath.Join(config, "go", "env")}
	pipFiles := []string{filepath.Join(config, "pip", "pip.conf"), filepath.Join(home, ".pip", "pip.conf"), "/etc/pip.conf"}
	for _, m := range []mirror{
		{[]string{"GOPROXY"}, "GOPROXY", goEnv},
		{[]string{"GOSUMDB"}, "GOSUMDB", goEnv},
		{[]string{"GONOSUMDB"}, "GONOSUMDB", goEnv},
		{[]string{"npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_NPM_REGISTRY_SERVER"}, "registry", []string{filepath.Join(home, ".npmrc")}},
		{[]string{"PIP_INDEX_URL", "UV_DEFAULT_INDEX"}, "index[-_]url", pipFiles},
		{[]string{"PIP_TRUSTED_HOST"}, "trusted[-_]host", pipFiles},
		{variables: []string{"RUSTUP_DIST_SERVER"}},
		{[]string{"CONDA_CHANNEL_ALIAS"}, "channel_alias", []string{filepath.Join(home, ".condarc")}},
	} {
		if value := m.value(); value != "" {
			for _, name := range m.variables {
				env = append(env, name+"="+userInfo.ReplaceAllString(value, "://"))
			}
		}
	}
	if registry := cargoMirror(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))); registry != "" {
		env = append(env, "CB_CARGO_MIRROR="+userInfo.ReplaceAllString(registry, "://"))
	}
	return env
}

func (m mirror) value() string {
	for _, name := range m.variables {
		if value := os.Getenv(name); value != "" {
			return value
		}
	}
	for _, file := range m.files {
		if content, err := os.ReadFile(file); err == nil {
			if found := regexp.MustCompile(`(?m)^(?:\x{FEFF})?[ \t]*` + m.key + `[ \t]*[=:][ \t]*["']?([^\s"']+)`).FindSubmatch(content); found != nil {
				return string(found[1])
			}
		}
	}
	return ""
}

func cargoMirror(cargoHome string) string {
	var config struct {
		Source map[string]struct {
			ReplaceWith string `toml:"replace-with"`
			Registry    string
		}
		Registries map[string]struct{ Index string }
	}
	_, _ = toml.DecodeFile(filepath.Join(cargoHome, "config.toml"), &config) // cargo will tell the user of a mistake
	name := config.Source["crates-io"].ReplaceWith
	return cmp.Or(config.Source[name].Registry, config.Registries[name].Index)
}

// Shell returns a script that applies the one mirror that no variable can, and then calls the function of another script
// that its first argument names.
func Shell(functions string) string {
	return `cargo_home=${CARGO_HOME:-$HOME/.cargo}
if [ -n "${CB_CARGO_MIRROR:-}" ] && [ ! -e "$cargo_home/config.toml" ] && mkdir -p "$cargo_home"; then
	printf '[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "%s"\n' "$CB_CARGO_MIRROR" >"$cargo_home/config.toml"
fi
` + functions + "\n\"$@\"\n"
}
