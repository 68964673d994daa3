package project

import (
	"testing"

	"code-browser/lib/api"
)

func TestWhichToolchainServes(t *testing.T) {
	for _, test := range []struct {
		ecosystem       api.Ecosystem
		printed, wanted string
		want            bool
	}{
		{api.EcosystemNode, "20.20.2", "20.11.0", true},
		{api.EcosystemNode, "20.20.2", "2", false},
		{api.EcosystemNode, "20.20.2", "22", false},
		{api.EcosystemPython, "3.12.9", "3.12.1", true},
		{api.EcosystemPython, "3.12.9", "3", true},
		{api.EcosystemPython, "3.12.9", "3.1", false},
		{api.EcosystemPython, "3.14.0", "3.14rc1", true},
		{api.EcosystemRust, "1.96.0", "", true},
		{api.EcosystemRust, "1.96.0", "stable", true},
		{api.EcosystemRust, "1.96.0", "1.88.0", false},
		{api.EcosystemRust, "1.96.0", "nightly", false},
		{api.EcosystemRust, "1.97.0-nightly", "nightly-2026-01-01", true},
		{api.EcosystemRust, "1.97.0-nightly", "stable", false},
		{api.EcosystemGo, "1.26.8", "1.22", true},
	} {
		if got := Serves(test.ecosystem, test.printed, test.wanted); got != test.want {
			t.Errorf("%+v", test)
		}
	}
}
