// Package figure names the numbers of a run by path, reads them as far as the run can vouch for them,
// and decides one condition on them. Units and traits come from the tags of package result.
// What a failed condition makes of a run is left to package judge.
package figure

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// Path names a number in a Run by its JSON field names, or several with [*].
type Path struct {
	steps  []step
	unit   Unit
	traits []string // of all the fields on the way
	leaf   string   // Type.field of the last field
	flag   bool     // true or false, read as 1 or 0
}

// step is a field of a struct or, without an index, a member of a map or list.
type step struct {
	name  string
	index []int
}

func (s step) String() string {
	if s.index == nil {
		return "[" + s.name + "]"
	}
	return "." + s.name
}

const (
	wildcard    = "*"
	longestPath = 1000
)

var (
	firstSegment = regexp.MustCompile(`^(?:\[(.+?)\]|\.([^.\[\]]+))($|[.\[].*)`)
	bracketed    = regexp.MustCompile(`\[.*?\]`)
)

// ParsePath reads a path such as latency.p99, delays[orders.retry].late.p99 or faults[*].recovery.
func ParsePath(text string) (Path, error) {
	text = strings.TrimSpace(text)
	if len(text) > longestPath {
		return Path{}, fmt.Errorf("the path is %d bytes long; the limit is %d", len(text), longestPath)
	}
	var p Path
	t := reflect.TypeFor[result.Run]()
	for rest := "." + text; rest != ""; {
		match := firstSegment.FindStringSubmatch(rest)
		if match == nil {
			return Path{}, unknownPath(text)
		}
		name := cmp.Or(match[1], match[2])
		rest = match[3]
		switch t.Kind() {
		case reflect.Struct:
			fields := pathFields(t)
			i := slices.IndexFunc(fields, func(f pathField) bool { return strings.EqualFold(f.name, name) })
			if i < 0 {
				return Path{}, unknownPath(text)
			}
			p.steps, p.leaf, t = append(p.steps, fields[i].step), fields[i].id, fields[i].holds
			p.unit, p.traits = Unit(fields[i].tag.Get("unit")), append(p.traits, strings.Split(fields[i].tag.Get("is"), ",")...)
		case reflect.Slice, reflect.Map:
			if t.Kind() == reflect.Slice && !byName(t) && name != wildcard {
				place, err := strconv.ParseUint(name, 10, 31)
				if err != nil && match[1] == "" {
					return Path{}, unknownPath(text)
				} else if err != nil {
					return Path{}, fmt.Errorf("in %q, %q is not a place in a list; count from [0], or write [*]", text, name)
				}
				name = strconv.FormatUint(place, 10)
			}
			p.steps, t = append(p.steps, step{name: name}), pointee(t.Elem())
		default:
			return Path{}, unknownPath(text)
		}
	}
	if !isNumber(t) {
		return Path{}, unknownPath(text)
	}
	if t.Kind() == reflect.Bool {
		p.unit, p.flag = UnitPlain, true
	}
	return p, nil
}

// unknownPath suggests the nearest valid path, with the user's names in its brackets.
func unknownPath(text string) error {
	names := bracketed.FindAllString(text, -1)
	shape, known := bracketed.ReplaceAllLiteralString(text, "[*]"), pathShapes(reflect.TypeFor[result.Run](), "")
	// A path that stops short, or lacks its start, is nearer to its completion than to any respelling.
	if whole := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
		return !strings.HasPrefix(k, shape+".") && !strings.HasPrefix(k, shape+"[") && !strings.HasSuffix(k, "."+shape)
	}); len(whole) > 0 {
		known = whole
	}
	nearest, _ := notation.Nearest(shape, known)
	nearest = bracketed.ReplaceAllStringFunc(nearest, func(name string) string {
		if len(names) > 0 {
			name, names = names[0], names[1:]
		}
		return name
	})
	return fmt.Errorf("%q is not a number in a result; did you mean %q?", text, nearest) //nolint:staticcheck // it ends in a question
}

// pathShapes lists every valid path into t, with [*] for each member.
func pathShapes(t reflect.Type, prefix string) (shapes []string) {
	switch {
	case t.Kind() == reflect.Struct:
		for _, f := range pathFields(t) {
			shapes = append(shapes, pathShapes(f.holds, prefix+f.String())...)
		}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return pathShapes(pointee(t.Elem()), prefix+"[*]")
	case isNumber(t):
		return []string{prefix[1:]}
	}
	return shapes
}

type pathField struct {
	step
	id    string // Type.field, by the type that declares it
	holds reflect.Type
	tag   reflect.StructTag
}

// pathFields leaves out encoded histograms, and the checks, which would judge themselves.
func pathFields(t reflect.Type) (fields []pathField) {
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" || name == "histogram" || name == "checks" {
			continue
		}
		owner := t
		if embedded := f.Index[:len(f.Index)-1]; len(embedded) > 0 {
			owner = pointee(t.FieldByIndex(embedded).Type)
		}
		fields = append(fields, pathField{step{name, f.Index}, owner.Name() + "." + name, pointee(f.Type), f.Tag})
	}
	return fields
}

// byName tells whether a path picks from a list by its items' Name, rather than by place.
func byName(list reflect.Type) bool {
	return list == reflect.TypeFor[[]result.Consumer]() || list == reflect.TypeFor[[]result.Service]()
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isNumber(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Bool, reflect.Int, reflect.Int64, reflect.Float64}, t.Kind())
}

// String writes the path with every name in brackets.
func (p Path) String() string { return joinSteps(p.steps) }

func joinSteps(steps []step) string {
	var text strings.Builder
	for _, s := range steps {
		text.WriteString(s.String())
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Queue is the queue that the path names, or "".
func (p Path) Queue() string { return p.member("queues", "delays", "depth", "late") }

// Consumer is the consumer group that the path names, or "".
func (p Path) Consumer() string { return p.member("consumers") }

// Service is the service that the path names, or "".
func (p Path) Service() string { return p.member("services") }

// Replay is the replay that the path names, or "".
func (p Path) Replay() string { return p.member("replays") }

// Fault is the place of the fault that the path names, and 0 for any. It is false for a path that is not a fault's.
func (p Path) Fault() (place int, named bool) {
	place, _ = strconv.Atoi(p.member("faults"))
	return place, p.through("faults")
}

func (p Path) member(fields ...string) string {
	for i := 1; i < len(p.steps); i++ {
		if of, s := p.steps[i-1], p.steps[i]; of.index != nil && s.index == nil && s.name != wildcard && slices.Contains(fields, of.name) {
			return s.name
		}
	}
	return ""
}

// MustParsePath is for a path that is a constant.
func MustParsePath(text string) Path {
	path, err := ParsePath(text)
	if err != nil {
		panic(err)
	}
	return path
}
