package changeset

import "code-browser/lib/api"

type symbolKey struct {
	path api.Path
	api.SymbolChange
}

// SetImpact notes who uses a changed symbol.
func (s *Symbols) SetImpact(impact api.Impact) {
	if s.impacts == nil {
		s.impacts = map[symbolKey]*api.Impact{}
	}
	s.impacts[symbolKey{impact.Path, impact.SymbolChange}] = &impact
	s.Version++
}

// Impact returns who uses a changed symbol of a file, or nil if that is not known.
func (s *Symbols) Impact(path api.Path, symbol api.SymbolChange) *api.Impact {
	return s.impacts[symbolKey{path, symbol}]
}
