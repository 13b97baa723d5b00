package routing

func (e *Exchange) noteWildcard(key string) {
	if KeyFor(key) == key {
		return
	}
	if e.wildcards == nil {
		e.wildcards = map[*Targets]string{}
	}
	e.wildcards[e.asTopics.insert(Words(key))] = key
}

// LiteralWildcard finds, on a message's way from an exchange, a binding key of a direct exchange
// that would match if that were a topic exchange. It gives "" if there is none.
func (t *Topology) LiteralWildcard(exchange string, label Label) (key, on string) {
	if !t.wildcards {
		return "", ""
	}
	t.Walk(exchange, label, false, func(at Visit) Onward {
		if key == "" && at.wildcards != nil {
			if matched := at.asTopics.match(Words(label.Key), false); len(matched) > 0 {
				key, on = at.wildcards[matched[0]], at.Name
			}
		}
		return Follow
	})
	return key, on
}
