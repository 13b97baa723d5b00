package definitions

import (
	"encoding/json"
	"strings"

	"dlxbench/scenarios"
)

// addUnlisted adds the exchanges that only bindings name: rabbitmqctl leaves internal exchanges out of
// an export and keeps their bindings. Each gets the type that its bindings suggest.
func (r *exportReader) addUnlisted() {
	type place struct{ vhost, name text }
	var order []place
	bindings := map[place][]exportedBinding{}
	note := func(vhost, name text, from ...exportedBinding) {
		v := r.vhost(vhost)
		if _, listed := v.exchanges[string(name)]; listed || name == scenarios.DefaultExchange {
			return
		}
		at := place{text(v.Name), name}
		if _, seen := bindings[at]; !seen {
			order = append(order, at)
		}
		bindings[at] = append(bindings[at], from...)
	}
	for _, b := range r.Bindings {
		note(b.VHost, b.Source, b)
		if strings.EqualFold(string(b.DestinationType), "exchange") {
			note(b.VHost, b.Destination)
		}
	}
	for _, at := range order {
		v := r.vhost(at.vhost)
		if standard := standardExchange(at.name); standard != nil {
			v.addExchange(*standard)
			continue
		}
		v.addExchange(exportedExchange{Name: at.name, Type: text(suggestedType(bindings[at]))})
		v.Unlisted[string(at.name)] = true
		v.ExchangeDoubts[string(at.name)] = "the file has its bindings but not its type, as when rabbitmqctl exports an internal exchange"
	}
}

func standardExchange(name text) *exportedExchange {
	for i := range standardExchanges {
		if standardExchanges[i].Name == name {
			return &standardExchanges[i]
		}
	}
	return nil
}

func suggestedType(bindings []exportedBinding) scenarios.ExchangeType {
	kind := scenarios.Fanout
	for _, b := range bindings {
		switch {
		case b.Arguments["x-match"] != nil:
			return scenarios.Headers
		case strings.ContainsAny(string(b.RoutingKey), "*#"):
			return scenarios.Topic
		case b.RoutingKey != "":
			kind = scenarios.Direct
		}
	}
	return kind
}

// markShovelled doubts the exchanges that a shovel reads, through a queue of its own that no export lists.
// Only its URI, which is never decoded, says in which vhost, so the name counts in each.
func (v *vhostReader) markShovelled(parameters []parameter) {
	for _, p := range parameters {
		if _, listed := v.exchanges[string(p.shovelled)]; listed {
			v.ExchangeDoubts[string(p.shovelled)] = "a shovel takes messages from an exchange of this name, through a queue that no export lists"
		}
	}
}

// shovelSource decodes one key of a shovel, and leaves the rest as it lies; "" if it reads no exchange.
func shovelSource(data []byte) (exchange text) {
	var object struct {
		Value struct {
			Exchange text `json:"src-exchange"`
		}
	}
	if json.Unmarshal(data, &object) == nil {
		return object.Value.Exchange
	}
	var list struct{ Value [][2]json.RawMessage }
	if json.Unmarshal(data, &list) != nil {
		return ""
	}
	for _, pair := range list.Value {
		if string(pair[0]) == `"src-exchange"` && json.Unmarshal(pair[1], &exchange) == nil {
			break
		}
	}
	return exchange
}
