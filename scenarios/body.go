package scenarios

import (
	"os"
	"path/filepath"
)

const maxBodyBytes = 128 << 20

// readBody gives a publisher the content of its body file, which lies relative to the scenario.
func (b *builder) readBody(p *Publisher, d *publisherDoc) {
	path := d.Body
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(b.file), path)
	}
	info, err := os.Stat(path)
	switch {
	case d.has("size"):
		b.fail(blame(d.at("body"), d.at("size")), "publisher %q has both body and size; keep one (null removes a key)", p.Name)
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxBodyBytes-HeaderSize):
		b.fail(d.at("body"), "body: %s is not a file of under 128 MiB", path)
	case err == nil:
		p.Body, err = os.ReadFile(path)
	}
	if err != nil {
		b.fail(d.at("body"), "body: %v; name a file, relative to the scenario", err)
	}
	p.BodyFile, p.Size = d.Body, []int{HeaderSize + len(p.Body)}
}
