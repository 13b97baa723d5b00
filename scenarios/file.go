package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"dlxbench/internal/notation"
)

// defaultVariant names the only plan of a file without variants.
const defaultVariant = "default"

// File is a scenario that is well-formed YAML. Plans checks the rest, since a
// variant or a --set may supply what the file leaves out.
type File struct {
	Name        string // the file's base name, unless it gives one
	Description string
	Nodes       int // what the file asks of a throwaway broker; 1 unless it says

	path     string
	base     *yaml.Node
	variants *yaml.Node // nil or without keys if there are none
}

// Options choose and change the plans of a file.
type Options struct {
	Variants []string // empty for all
	Set      []string // PATH=VALUE, applied in order after the variant's overlay
	// TimeScale divides every time but work; 0 is 1. Generated queues keep the real delays in their names.
	TimeScale float64
	Nodes     int // of the throwaway broker; 0 for a broker given by --url, which refuses broker faults
	AllowExec bool
}

// Load reads the file at a path or, if there is none, the bundled scenario of that name.
func Load(pathOrBundledName string) (*File, error) {
	data, err := notation.ReadFile(pathOrBundledName, maxFileBytes, "a scenario")
	if err == nil {
		return Parse(pathOrBundledName, data)
	}
	// A folder of results may well share its name with the scenario.
	info, statErr := os.Stat(pathOrBundledName)
	if !errors.Is(err, fs.ErrNotExist) && (statErr != nil || !info.IsDir()) {
		return nil, err
	}
	data, bundledErr := Source(pathOrBundledName)
	if bundledErr != nil {
		return nil, fmt.Errorf("%w, and %w", err, bundledErr)
	}
	return Parse(pathOrBundledName+bundledSuffix, data)
}

// Parse reads a scenario in YAML or JSON. Errors call it name.
func Parse(name string, data []byte) (*File, error) {
	if len(data) > maxFileBytes {
		return nil, notation.TooLarge(name, maxFileBytes, "a scenario")
	}
	data, err := notation.Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	p := &problems{file: name}
	root := readTree(p, notation.JSONAsYAML(data), keywords, func(n int) line { return line(n) })
	if root.Kind != yaml.MappingNode {
		p.fail(lineOf(root), "not a scenario; it needs the keys queues and publishers (dlxbench init writes an example)")
	}
	f := &File{Nodes: 1, path: name, variants: take(root, "variants"), base: newMap(lineOf(root))}
	read := func(value *yaml.Node, into any, as field) {
		if value != nil && !isNull(value) {
			decode(p, value, reflect.ValueOf(into).Elem(), as)
		}
	}
	read(take(root, "nodes"), &f.Nodes, field{key: "nodes", tag: `range:"1 1000"`})
	for key, value := range pairs(root) {
		if !strings.HasPrefix(key.Value, "x-") { // those only hold anchors
			f.base.Content = append(f.base.Content, key, value)
		}
	}
	checkVariants(p, f.variants)

	var heading document
	read(lookup(root, "name"), &heading.Name, field{key: "name"})
	read(lookup(root, "description"), &f.Description, field{key: "description"})
	f.Name = cmp.Or(string(heading.Name), nameFromPath(name))
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
}

func nameFromPath(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if checkName(base) != nil {
		return "scenario"
	}
	return base
}

func checkVariants(p *problems, variants *yaml.Node) {
	if variants == nil || isNull(variants) {
		return
	}
	if count := len(keysOf(variants)); count > maxVariants {
		p.fail(lineOf(variants), "variants: there are %d; the limit is %d", count, maxVariants)
	}
	for key, changes := range namedPairs(p, variants, "variants", "write each as NAME: {...}", checkName) {
		if changes.Kind != yaml.MappingNode && !isNull(changes) {
			p.fail(lineOf(changes), "variants.%s: expected a map of what differs; write {} for nothing", key.Value)
		}
	}
}

// Plans expands the chosen variants, in file order. It returns none unless all are valid.
func (f *File) Plans(options Options) ([]*Plan, error) { return f.plans(options) }

// plans makes the further assignments after those of options.
func (f *File) plans(options Options, further ...assignment) ([]*Plan, error) {
	options.TimeScale = cmp.Or(options.TimeScale, 1)
	if err := CheckTimeScale(options.TimeScale); err != nil {
		return nil, err
	}
	var sets []assignment
	for _, text := range options.Set {
		sets = append(sets, assignment{"--set", text})
	}
	sets = append(sets, further...)
	reached := make([]bool, len(sets))
	variants := f.variantNames()
	allQueues := sync.OnceValue(func() map[string]bool { return f.queuesOfAllVariants(sets, options) })
	for _, chosen := range options.Variants {
		if !slices.Contains(variants, chosen) {
			return nil, fmt.Errorf("--variant: %s has no variant %q; %s", f.path, chosen, suggest(chosen, variants))
		}
	}
	var plans []*Plan
	for _, variant := range variants {
		if len(options.Variants) > 0 && !slices.Contains(options.Variants, variant) {
			continue
		}
		p := &problems{file: f.path, sets: sets}
		plan, strays := f.expand(p, variant, options, reached)
		switch {
		case p.err != nil || len(strays) == 0:
		case lookup(lookup(f.variants, variant), "checks") != nil && strays[0].at > 0:
			refuseStrays(p, strays, plan.queueNames())
		default: // the check is shared, and may be meant for other variants
			refuseStrays(p, strays, allQueues())
		}
		if p.err != nil {
			return nil, p.err
		}
		plans = append(plans, plan)
	}
	if i := slices.Index(reached, false); i >= 0 {
		p := &problems{sets: sets}
		p.fail(line(-i-1), "no chosen variant gives that consumer a strategy with this key; choose one that does, or set the whole strategy")
		return nil, p.err
	}
	return plans, nil
}

func (f *File) variantNames() []string {
	if names := keysOf(f.variants); len(names) > 0 {
		return names
	}
	return []string{defaultVariant}
}

// expand builds one variant, and marks in reached the assignments that apply to it.
func (f *File) expand(p *problems, variant string, options Options, reached []bool) (*Plan, []strayCheck) {
	root := clone(f.base)
	if changes := lookup(f.variants, variant); changes != nil {
		p.variant = variant
		overlay(p, root, clone(changes), keywords)
	}
	for i, applied := range applySets(p, root) {
		reached[i] = reached[i] || applied
	}
	if nested := lookup(root, "variants"); nested != nil {
		p.fail(lineOf(nested), "variants cannot be changed from here; start the path or the overlay at a key such as consumers")
	}
	if nodes := lookup(root, "nodes"); nodes != nil {
		p.fail(lineOf(nodes), "all variants share one broker; give nodes at the top of the file, or pass --nodes")
	}
	foldArguments(p, root)
	var doc document
	decode(p, root, reflect.ValueOf(&doc).Elem(), field{key: "the scenario"})
	if p.err != nil {
		return nil, nil
	}
	plan, strays := build(p, &doc, options)
	plan.Name, plan.Variant = cmp.Or(plan.Name, f.Name), variant
	return plan, strays
}
