package importer

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

func (d *draft) name(text string) string {
	return d.holdable(text, scenarios.MaxNameBytes)
}

func (d *draft) exchangeName(text string) string {
	// To a scenario this is the default exchange; in a broker's argument it is one that does not exist.
	if text == "amq.default" {
		d.renamed[text] = alias(text)
		return d.renamed[text]
	}
	return d.name(text)
}

// key changes a queue's name as name does, since the default exchange routes by it.
func (d *draft) key(text string) string {
	if d.topology.Queue(text) != nil {
		return d.name(text)
	}
	return d.holdable(text, scenarios.MaxKeyBytes)
}

// holdable replaces what the language refuses word by word, so that topic patterns match as before.
func (d *draft) holdable(text string, limit int) string {
	parts := routing.Words(text)
	for i, word := range parts {
		if strings.HasPrefix(word, "~") || strings.ContainsFunc(word, unicode.IsControl) {
			parts[i] = alias(word)
		}
	}
	held := strings.Join(parts, ".")
	if len(held) > limit {
		held = alias(text)
	}
	if held != text {
		d.renamed[text] = held
	}
	return held
}

func alias(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("renamed-%x", sum[:4])
}

func (d *draft) table(t scenarios.Table) scenarios.Table {
	held := scenarios.Table{}
	for key, value := range t {
		held[d.key(key)] = value
	}
	return held
}
