package scenarios

import (
	"math"
	"os"
	"path/filepath"
)

// readBeside reads a file that lies relative to the scenario; from named it under key.
func (b *builder) readBeside(path string, limit int64, from *origin, key string) (data []byte) {
	if b.err != nil {
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(b.file), path)
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && (!info.Mode().IsRegular() || info.Size() > limit):
		b.fail(from.at(key), "%s: %s is not a file of under %.0f MiB", key, path, math.Ceil(float64(limit)/(1<<20)))
	case err == nil:
		data, err = os.ReadFile(path)
	}
	if err != nil {
		b.fail(from.at(key), "%s: %v; name a file, relative to the scenario", key, err)
	}
	return data
}
