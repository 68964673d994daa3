package vault

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

func (v Vault) packDir() string { return filepath.Join(v.dir, "pack") }

// PackPrefix is what git pack-objects should start the name of a pack with.
func (v Vault) PackPrefix() string { return filepath.Join(v.packDir(), "pack") }

// Packs returns the file names of the packs.
func (v Vault) Packs() (names []string) {
	entries, _ := os.ReadDir(v.packDir()) // a vault that cannot be listed has none to join
	for _, entry := range entries {
		// Git writes a pack's index last.
		if name, ok := strings.CutSuffix(entry.Name(), ".idx"); ok && strings.HasPrefix(name, "pack-") {
			names = append(names, name+".pack")
		}
	}
	return names
}

// DropPack removes a pack whose objects are all in another.
func (v Vault) DropPack(name string) (err error) {
	for _, extension := range []string{".idx", ".pack", ".rev"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(v.packDir(), strings.TrimSuffix(name, ".pack")+extension)))
	}
	return unwritable(err)
}

// Holds reports whether NoteHeld was called for a pair of commits.
func (v Vault) Holds(base, head string) bool {
	return v.dir != "" && exists(filepath.Join(v.dir, "held", base+"-"+head))
}

// NoteHeld records that the packs hold what a review of two commits needs.
func (v Vault) NoteHeld(base, head string) error {
	return v.write(filepath.Join("held", base+"-"+head), nil)
}
