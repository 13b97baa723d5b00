package scenarios

import "slices"

// Malformed is the part of a publisher's messages whose body a service cannot parse.
type Malformed struct {
	Share    float64   // 0 for none
	Template *Template // nil for none
}

// Properties are a message's AMQP properties; each is nil unless the scenario gives it.
type Properties struct {
	ContentType, ContentEncoding, MessageID, CorrelationID, ReplyTo, Type, AppID *Template
}

// property is one of Properties, with its key and its place in a document.
type property struct {
	key      string
	template **Template
	text     *templateText
}

func (p *Properties) beside(d *propertiesDoc) []property {
	return []property{
		{"content_type", &p.ContentType, &d.ContentType},
		{"content_encoding", &p.ContentEncoding, &d.ContentEncoding},
		{"message_id", &p.MessageID, &d.MessageID},
		{"correlation_id", &p.CorrelationID, &d.CorrelationID},
		{"reply_to", &p.ReplyTo, &d.ReplyTo},
		{"type", &p.Type, &d.Type},
		{"app_id", &p.AppID, &d.AppID},
	}
}

// UsesTokens tells whether messages are known by a token, since not every body is dlxbench's own or something is filled in.
func (p *Plan) UsesTokens() bool {
	return len(p.Services) > 0 || slices.ContainsFunc(p.Publishers, func(pub Publisher) bool {
		return pub.Template != nil || pub.Malformed.Template != nil || len(pub.HeaderTemplates) > 0 ||
			slices.ContainsFunc(pub.Properties.beside(&propertiesDoc{}), func(one property) bool {
				return slices.ContainsFunc(messagePlaceholders, (*one.template).Uses)
			})
	})
}
