package manager

import (
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/provider/namespace"
	"code-browser/cb-vm/internal/provider/vm"
)

// providers are in order of preference.
func providers(d dirs) []provider.Provider {
	return []provider.Provider{&vm.QEMU{Dir: d.top, Spool: d.spool}, &namespace.Provider{Layers: d.layers}}
}
