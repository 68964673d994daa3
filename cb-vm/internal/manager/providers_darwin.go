package manager

import (
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/provider/vm"
)

// providers are in order of preference.
func providers(d dirs) []provider.Provider {
	return []provider.Provider{vm.VZ{}, &vm.QEMU{Dir: d.top, Spool: d.spool}}
}
