package egress

import "testing"

func TestParseRegistry(t *testing.T) {
	for text, want := range map[string]Target{
		"Registry.test.": {"registry.test", 443}, "registry.test:5000": {"registry.test", 5000}, "docker.io": {"registry-1.docker.io", 443},
	} {
		if got, err := ParseRegistry(text); got != want || err != nil {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "*.test", "https://registry.test", "registry.test/app", "registry.test:80", "127.0.0.1:5000", "[::1]"} {
		if got, err := ParseRegistry(text); err == nil {
			t.Errorf("%q is taken for %v", text, got)
		}
	}
}
