package scenarios

import (
	"bytes"
	"math"
	"strings"

	"go.yaml.in/yaml/v4"
)

const defaultMalformed = "not json ${id}"

// templateText is a Template as written.
type templateText string

func (t *templateText) decodeNode(p *problems, n *yaml.Node, f field) {
	if n.Kind != yaml.ScalarNode {
		p.fail(lineOf(n), `%s: expected text, and YAML reads bare JSON as a map or a list; put it in single quotes: '{"order": "${id}"}'`, f.key)
	}
	*t = templateText(n.Value)
}

// addMessage gives a publisher what it fills in for each message.
func (b *builder) addMessage(p *Publisher, d *publisherDoc) {
	b.addTemplate(p, d)
	if m := d.Malformed; m != nil {
		// A share of 0 is none, so that a sweep can start there.
		if t := b.template(valueOr(m.Template, defaultMalformed), &m.origin, "template"); m.Share > 0 {
			p.Malformed = Malformed{float64(m.Share), t}
		}
	}
	b.addProperties(&p.Properties, &d.Properties)
	for key, value := range p.Headers {
		text, _ := value.(string)
		// A header may hold another tool's ${...}, which is passed on as it is.
		if t, _ := cutTemplate(text, messagePlaceholders, true); len(t.parts) > 1 {
			if p.HeaderTemplates == nil {
				p.HeaderTemplates = map[string]*Template{}
			}
			p.HeaderTemplates[key] = t
		}
	}
}

func (b *builder) addTemplate(p *Publisher, d *publisherDoc) {
	key := "template"
	switch {
	case d.has("template_file"):
		key = "template_file"
		p.TemplateFile, p.Template = d.TemplateFile, b.readTemplate(d)
	case d.has("template"):
		p.Template = b.template(d.Template, &d.origin, key)
	default:
		return
	}
	for _, other := range []string{"template", "size", "body"} {
		if other != key && d.has(other) {
			b.fail(blame(d.at(key), d.at(other)), "publisher %q has both %s and %s; keep one (null removes a key)", p.Name, key, other)
		}
	}
	if p.Size = []int{len(p.Template.String())}; p.Size[0] == 0 {
		b.fail(d.at(key), `%s: the template is empty; write a body such as {"order": "${id}"}`, key)
	}
}

func (b *builder) template(text templateText, from *origin, key string) *Template {
	t, err := ParseTemplate(string(text))
	if err != nil {
		b.fail(from.at(key), "%s: %v", key, err)
	}
	return t
}

func (b *builder) readTemplate(d *publisherDoc) *Template {
	// Editors on Windows add a byte order mark, which a service's parser would refuse.
	data := bytes.TrimPrefix(b.readBeside(d.TemplateFile, maxBodyBytes, &d.origin, "template_file"), []byte("\ufeff"))
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		b.fail(d.at("template_file"), "template_file: %s is UTF-16; save it as UTF-8", d.TemplateFile)
	}
	t, mistake := cutTemplate(string(data), messagePlaceholders, false)
	if mistake != nil {
		b.fail(d.at("template_file"), "template_file: %s:%d: %v", d.TemplateFile, mistake.line, mistake)
	}
	return t
}

func (b *builder) addProperties(p *Properties, d *propertiesDoc) {
	const uuidBytes = 36 // no token is longer
	widest := Fill{ID: strings.Repeat("x", uuidBytes), UUID: strings.Repeat("x", uuidBytes), N: math.MaxInt64}
	for _, one := range p.beside(d) {
		if *one.text == "" {
			continue
		}
		*one.template = b.template(*one.text, &d.origin, one.key)
		if size := len((*one.template).Append(nil, &widest)); size > MaxKeyBytes {
			b.fail(d.at(one.key), "%s: it can be %d bytes long, and AMQP allows %d; shorten it", one.key, size, MaxKeyBytes)
		}
	}
}

func (writer) message(d *publisherDoc, p *Publisher) {
	if d.TemplateFile = p.TemplateFile; d.TemplateFile == "" {
		d.Template = templateText(p.Template.String())
	}
	if m := p.Malformed; m.Template != nil {
		d.Malformed = &malformedDoc{Share: share(m.Share), Template: new(templateText(m.Template.String()))}
	}
	for _, one := range p.Properties.beside(&d.Properties) {
		*one.text = templateText((*one.template).String())
	}
}
