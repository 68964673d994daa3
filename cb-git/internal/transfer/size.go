package transfer

import (
	"context"
	"io/fs"
	"path/filepath"
)

// Size adds up the files in Dir, as far as they can be read.
func (c Clone) Size(ctx context.Context) (bytes int64) {
	_ = filepath.WalkDir(c.Dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return ctx.Err()
	})
	return bytes
}
