package egress

import (
	"fmt"
	"strings"
)

// ParseRegistry reads the NAME or NAME:PORT of an image registry whose TLS the proxy is to intercept.
func ParseRegistry(text string) (Target, error) {
	if strings.ContainsAny(text, "/*") {
		return Target{}, fmt.Errorf("%.80q is no registry; give one host, without a scheme, a path or a wildcard", text)
	}
	target, err := ParseTarget(text, HTTPS)
	if _, literal := target.Addr(); err == nil && (literal || target.Port == HTTP) {
		return Target{}, fmt.Errorf("%.80q cannot be cached; give a registry that has a name and speaks HTTPS", text)
	}
	if target == (Target{"docker.io", HTTPS}) { // the name in images' references, which no client connects to
		target.Host = "registry-1.docker.io"
	}
	return target, err
}
