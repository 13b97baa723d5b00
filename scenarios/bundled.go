package scenarios

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

//go:embed bundled/*.yaml
var bundledFiles embed.FS

const bundledDir, bundledSuffix = "bundled/", ".yaml"

// Entry describes a bundled scenario.
type Entry struct {
	Name        string
	Description string
}

// Bundled lists the scenarios that the binary carries, by name.
func Bundled() []Entry {
	var entries []Entry
	for _, name := range BundledNames() {
		entry := Entry{Name: name}
		// A file that does not parse is still listed; running it says why.
		if data, err := Source(name); err == nil {
			if file, err := Parse(name, data); err == nil {
				entry.Description = file.Description
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

// Source returns the text of a bundled scenario.
func Source(name string) ([]byte, error) {
	data, err := bundledFiles.ReadFile(bundledDir + name + bundledSuffix)
	if err != nil {
		return nil, fmt.Errorf("no bundled scenario is called %q; %s", name, suggest(name, BundledNames()))
	}
	return data, nil
}

// BundledNames lists only their names.
func BundledNames() []string {
	names, _ := fs.Glob(bundledFiles, bundledDir+"*"+bundledSuffix) // fails only on a malformed pattern
	for i, file := range names {
		names[i] = strings.TrimSuffix(path.Base(file), bundledSuffix)
	}
	return names
}
