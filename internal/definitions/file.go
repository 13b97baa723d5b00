package definitions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"dlxbench/internal/notation"
)

// opening is the first byte of a JSON value, and 0 for one that is absent.
type opening byte

func (o *opening) UnmarshalJSON(data []byte) error {
	*o = opening(data[0])
	return nil
}

const exportLists = "queues|exchanges|bindings|policies|vhosts|users|parameters"

var (
	exportKey   = regexp.MustCompile(`["'](` + exportLists + `)["']\s*:\s*\[|["']rabbit(mq)?_version["']\s*:`)
	scenarioKey = regexp.MustCompile(`\bpublishers["']?\s*:`)
)

// IsExport tells a broker's export, even one that is not valid JSON, from a scenario.
func IsExport(data []byte) bool {
	data, err := notation.Text(data)
	if err != nil {
		return false
	}
	var top map[string]opening
	if json.Unmarshal(data, &top) != nil {
		return exportKey.Match(data) && !scenarioKey.Match(data)
	}
	for list := range strings.SplitSeq(exportLists, "|") {
		if top[list] == '[' {
			return top["publishers"] == 0
		}
	}
	return top["rabbit_version"] != 0 || top["rabbitmq_version"] != 0
}

const howToExport = "make one with: rabbitmqctl export_definitions definitions.json"

// decodeExport never passes on the decoder's own words, which quote the file.
func decodeExport(name string, data []byte) (*export, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than %d MiB; export one vhost", name, MaxBytes>>20)
	}
	data, err := notation.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty; %s", name, howToExport)
	}
	var e export
	err = json.Unmarshal(data, &e)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%s: invalid JSON; %s", name, notation.Position(data, syntax.Offset), notation.JSONSlip(data, syntax))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		if mismatch.Offset > 0 {
			name += ":" + notation.Position(data, mismatch.Offset)
		}
		return nil, fmt.Errorf("%s: %s must be %s", name, strings.ToLower(mismatch.Field), shape(mismatch.Type))
	}
	if ours, ok := errors.AsType[misshapen](err); ok {
		return nil, fmt.Errorf("%s: %w", name, ours)
	}
	if err != nil || e.Queues == nil && e.Exchanges == nil && !IsExport(data) {
		return nil, fmt.Errorf("%s: not a definitions export, which is an object with lists of queues and exchanges; %s", name, howToExport)
	}
	return &e, nil
}

func shape(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list, [...], in a definitions export"
	case reflect.String:
		return "a single value"
	default:
		return "an object, {...}"
	}
}
