//go:build linux

package docker

import (
	"slices"
	"strings"
)

// domains are top-level ones that people also name services after. NO_PROXY matches by suffix, so a service called dev
// would put go.dev out of reach.
var domains = []string{"app", "build", "cloud", "com", "dev", "io", "net", "org", "run", "sh", "tools"}

// environment adds to a container's own what leads to the proxy, and then the user's variables. Its neighbours are
// reached directly.
func environment(own, shared, neighbours []string) []string {
	env := slices.Clone(own)
	// A configuration that copies these from the VM has an address that means nothing in a container.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = set(env, name+"=http://"+proxyAddress)
	}
	direct := slices.DeleteFunc(slices.Clone(neighbours), func(name string) bool { return slices.Contains(domains, name) })
	direct = append(direct, strings.Split("localhost,127.0.0.1,::1,"+valueOf(own, "NO_PROXY")+","+valueOf(own, "no_proxy"), ",")...)
	direct = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(direct))), func(name string) bool { return name == "" })
	env = set(env, "NO_PROXY="+strings.Join(direct, ","), "no_proxy="+strings.Join(direct, ","))

	offer := func(value string, names ...string) {
		for _, name := range names {
			if valueOf(own, name) == "" {
				env = set(env, name+"="+value)
			}
		}
	}
	offer("1", "NODE_USE_ENV_PROXY")
	offer(kit+kitRoots,
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CARGO_HTTP_CAINFO")
	offer(kit+kitAptConf, "APT_CONFIG")
	offer(kit+kitWgetrc, "SYSTEM_WGETRC")
	// The user's PATH is one for the VM.
	return set(env, without(shared, "PATH")...)
}

// set returns env with pairs added or replaced.
func set(env []string, pairs ...string) []string {
	for _, pair := range pairs {
		env = append(without(env, nameOf(pair)), pair)
	}
	return env
}

func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return slices.Contains(names, nameOf(pair)) })
}

func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}

func valueOf(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
