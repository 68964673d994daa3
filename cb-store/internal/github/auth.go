package github

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"code-browser/cb-store/internal/remote"
	"code-browser/cb-store/internal/token"
	"code-browser/lib/forge"
)

const dotCom = "github.com"

// findToken returns the token for exactly one host, from where the setting github.auth says.
func findToken(ctx context.Context, source, host string) (string, error) {
	for _, s := range []struct {
		name string
		find func() string
	}{
		{"environment", func() string { return token.Clean(fromEnvironment(os.Getenv, host)) }},
		{"gh", func() string { return fromGH(ctx, host) }},
		{"keychain", func() string { return token.FromKeychain(ctx, host) }},
	} {
		if source != "auto" && source != s.name {
			continue
		}
		if found := s.find(); found != "" {
			return found, nil
		}
	}
	variables := "GH_HOST and GH_ENTERPRISE_TOKEN"
	if host == dotCom {
		variables = "GH_TOKEN"
	} else if auth.IsTenancy(host) {
		variables = "GH_HOST and GH_TOKEN"
	}
	variables = "set " + variables + ", then run cb stop"
	remedy := map[string]string{
		"environment": variables,
		"keychain":    "add one to the keychain under the service code-browser",
		"none":        "the setting github.auth is none, or the settings cannot be read",
	}[source]
	return "", cmp.Or(ctx.Err(), remote.Fail(remote.NoToken, "there is no token for %s; %s", host, cmp.Or(remedy, "run gh auth login --hostname "+host+", or "+variables)))
}

// fromGH asks only about a host that gh takes as it is spelled. For a.github.com it might answer for github.com.
func fromGH(ctx context.Context, host string) string {
	if auth.NormalizeHostname(host) != host {
		return ""
	}
	return token.FromTool(ctx, "gh", "auth", "token", "--hostname", host)
}

// fromEnvironment gives each variable to one host. gh itself offers an enterprise token to any server that is named.
func fromEnvironment(getenv func(string) string, host string) string {
	named := forge.Host(strings.TrimSuffix(strings.ToLower(getenv("GH_HOST")), "/"))
	cloud := dotCom
	if auth.IsTenancy(named) {
		cloud = named
	}
	switch host {
	case cloud:
		return cmp.Or(getenv("GH_TOKEN"), getenv("GITHUB_TOKEN"))
	case named:
		return cmp.Or(getenv("GH_ENTERPRISE_TOKEN"), getenv("GITHUB_ENTERPRISE_TOKEN"))
	}
	return ""
}
