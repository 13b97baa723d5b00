package scenarios

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

// schemaValidator also holds the schema to its meta-schema, which compiling does.
func schemaValidator(t *testing.T) func(text []byte) error {
	t.Helper()
	data, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("scenario.json", parsed); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("scenario.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(text []byte) error {
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(value)
	}
}

func TestSchemaAcceptsEveryBundledScenario(t *testing.T) {
	validate := schemaValidator(t)
	names := BundledNames()
	if len(names) == 0 {
		t.Fatal("nothing is bundled")
	}
	for _, name := range names {
		source, err := Source(name)
		if err == nil {
			err = validate(source)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	const (
		queue     = "duration: 5s\nqueues: {q: }\n"
		published = queue + "publishers: {p: {to: q, rate: 10}}\n"
		consumed  = published + "consumers: {c: {queue: q, work: 1ms, strategy: dlx}}\n"
	)
	validate := schemaValidator(t)
	for _, c := range []struct {
		name, text string
		valid      bool
	}{
		{"words for maps", consumed + "checks: [latency.p99 < 1s]", true},
		{"maps for words", queue + "publishers: {p: {to: {queue: q}, rate: max}}\nchecks: [{check: latency.p99 < 1s}]", true},
		{"a lone value for a list", queue + "publishers: {p: {to: q, rate: 1, size: 1KiB, expiration: [1s, 1m30s]}}", true},
		{"spaced units", published + "consumers: {c: {queue: q, count: '1_0', work: 1 ms, fail: {poison: 10 %, over_capacity: 1_000/s}}}", true},
		{"a spread of work", published + "consumers: {c: {queue: q, work: {p50: 1ms, p99: 9ms}}}\nvariants: {a: {consumers: {c: {work: {p99: 1s}}}}}", true},
		{"zero without a unit", published + "drain: 0", true},
		{"anchors under x- keys", published + "x-group: &group {queue: q}\nconsumers: {c: {<<: *group, count: 2}}", true},
		{"a partial variant", consumed + "variants: {a: , b: {consumers: {c: {count: 2}}}}", true},
		{"null in a variant", consumed + "variants: {a: {consumers: {c: null}}, b: {consumers: {c: {work: null}}}}", true},
		{"a variant that completes the file", queue + "publishers: {p: {rate: 1}}\nvariants: {a: {publishers: {p: {to: q}}}}", true},

		{"no publishers", queue, false},
		{"a publisher without to", queue + "publishers: {p: {rate: 1}}", false},
		{"an unknown key", published + "durration: 1s", false},
		{"a time without a unit", published + "drain: 30", false},
		{"half a spread", published + "consumers: {c: {queue: q, work: {p50: 1ms}}}", false},
		{"a rate per minute", queue + "publishers: {p: {to: q, rate: 10/m}}", false},
		{"a share above 1", published + "consumers: {c: {queue: q, fail: {poison: 5}}}", false},
		{"a number out of range", published + "consumers: {c: {queue: q, prefetch: 65536}}", false},
		{"an unknown keyword", published + "consumers: {c: {queue: q, ack: never}}", false},
		{"an unknown strategy", published + "consumers: {c: {queue: q, strategy: retry}}", false},
		{"an unknown key in a variant", consumed + "variants: {a: {consumers: {c: {prefech: 1}}}}", false},
		{"a partial strategy in a variant", consumed + "variants: {a: {consumers: {c: {strategy: {retries: 1}}}}}", false},
		{"a partial fault in a variant", consumed + "variants: {a: {faults: [{at: 1s}]}}", false},
		{"nodes in a variant", consumed + "variants: {a: {nodes: 3}}", false},
	} {
		if err := validate([]byte(c.text)); (err == nil) != c.valid {
			t.Errorf("%s: the schema says %v; want valid = %t", c.name, err, c.valid)
		}
		file, err := Parse("test.yaml", []byte(c.text))
		if err == nil {
			_, err = file.Plans(Options{})
		}
		if (err == nil) != c.valid {
			t.Errorf("%s: the decoder says %v; want valid = %t", c.name, err, c.valid)
		}
	}
}
