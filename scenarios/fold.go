package scenarios

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"dlxbench/internal/notation"
)

// fold moves a raw argument into the key that stands for it, so that it is
// checked, traced and prefixed like that key.
type fold struct {
	section, argument string
	parent, key       string
	convert           func(p *problems, value *yaml.Node)
}

var folds = []fold{
	{"exchanges", "alternate-exchange", "", "alternate", nil},
	{"queues", "x-queue-type", "", "type", nil},
	{"queues", "x-message-ttl", "", "ttl", fromMilliseconds},
	{"queues", "x-expires", "", "expires", fromMilliseconds},
	{"queues", "x-max-length", "", "max_length", nil},
	{"queues", "x-max-length-bytes", "", "max_bytes", nil},
	{"queues", "x-overflow", "", "overflow", nil},
	{"queues", "x-delivery-limit", "", "delivery_limit", nil},
	{"queues", "x-max-priority", "", "max_priority", nil},
	{"queues", "x-consumer-timeout", "", "consumer_timeout", fromMilliseconds},
	{"queues", "x-delayed-retry-type", "delayed_retry", "type", nil},
	{"queues", "x-delayed-retry-min", "delayed_retry", "min", fromMilliseconds},
	{"queues", "x-delayed-retry-max", "delayed_retry", "max", fromMilliseconds},
	{"queues", "x-dead-letter-exchange", "dead_letter", "exchange", nil},
	{"queues", "x-dead-letter-routing-key", "dead_letter", "key", nil},
	{"queues", "x-dead-letter-strategy", "dead_letter", "at_least_once", fromGuarantee},
}

func foldArguments(p *problems, root *yaml.Node) {
	for _, queue := range pairs(lookup(root, "queues")) {
		arguments := lookup(queue, "arguments")
		if least := lookup(arguments, "x-delayed-retry-min"); least != nil && lookup(arguments, "x-delayed-retry-type") == nil && lookup(queue, "delayed_retry") == nil {
			p.fail(lineOf(least), "the broker ignores x-delayed-retry-min without x-delayed-retry-type; add x-delayed-retry-type: all")
		}
	}
	for _, f := range folds {
		for _, owner := range pairs(lookup(root, f.section)) {
			if value := take(lookup(owner, "arguments"), f.argument); value != nil && !isNull(value) {
				f.move(p, owner, value)
			}
		}
	}
}

func (f fold) move(p *problems, owner, value *yaml.Node) {
	if f.convert != nil {
		f.convert(p, value)
	}
	if f.parent != "" {
		parent := lookup(owner, f.parent)
		if parent == nil {
			parent = put(owner, f.parent, newMap(lineOf(value)))
		}
		if parent.Kind != yaml.MappingNode && !isNull(parent) {
			return // the decoder refuses it
		}
		owner = parent
	}
	if typed := take(owner, f.key); typed != nil && !isNull(typed) {
		p.fail(blame(lineOf(value), lineOf(typed)), "%s and %s say the same thing; keep one",
			f.argument, strings.TrimPrefix(f.parent+"."+f.key, "."))
	}
	put(owner, f.key, value)
}

func fromMilliseconds(_ *problems, value *yaml.Node) {
	if n, err := notation.Integer(value.Value); err == nil {
		value.Value = strconv.FormatInt(n, 10) + "ms"
	}
}

func fromGuarantee(p *problems, value *yaml.Node) {
	guarantee := strings.ToLower(value.Value)
	if guarantee != "at-least-once" && guarantee != "at-most-once" {
		p.fail(lineOf(value), "x-dead-letter-strategy: %q is unknown; write at-least-once or at-most-once", value.Value)
	}
	value.Value = strconv.FormatBool(guarantee == "at-least-once")
}
