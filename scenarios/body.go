package scenarios

const maxBodyBytes = 128 << 20

// readBody gives a publisher the content of its body file.
func (b *builder) readBody(p *Publisher, d *publisherDoc) {
	if d.has("size") {
		b.fail(blame(d.at("body"), d.at("size")), "publisher %q has both body and size; keep one (null removes a key)", p.Name)
	}
	p.Body = b.readBeside(d.Body, maxBodyBytes-HeaderSize, &d.origin, "body")
	p.BodyFile, p.Size = d.Body, []int{HeaderSize + len(p.Body)}
}
