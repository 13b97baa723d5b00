package report_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"dlxbench/internal/compare"
	"dlxbench/report"
	"dlxbench/report/page"
	"dlxbench/result"
)

// fill gives every field a value, and lists each with its path.
func fill(v reflect.Value, path string, fields map[string]reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for f, field := range v.Fields() {
			if f.IsExported() {
				fill(field, path+"."+f.Name, fields)
			}
		}
		return
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*result.Histogram]() {
			var recorder result.Recorder
			recorder.Record(time.Second)
			v.Set(reflect.ValueOf(recorder.Dist().Histogram))
			break
		}
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path+"*", fields)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path+"[0]", fields)
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item, path+"[q]", fields)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("q"), item)
	case reflect.String:
		v.SetString("q")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
	// result.Read refuses a null run, queue or delay.
	if v.Kind() != reflect.Pointer || !strings.HasSuffix(path, "]") {
		fields[path] = v
	}
}

func oddValues(t reflect.Type) []reflect.Value {
	values := []reflect.Value{reflect.Zero(t)}
	for _, odd := range map[reflect.Kind][]any{
		reflect.String: {"\x1b<b id=x>"}, reflect.Int: {-1}, reflect.Int64: {-1, int64(1) << 62}, reflect.Float64: {-1e18, 1e18},
	}[t.Kind()] {
		values = append(values, reflect.ValueOf(odd).Convert(t))
	}
	return values
}

func renderAll(w io.Writer, r, baseline *result.Result) error {
	c, err := compare.Results([]result.Named{{Name: "a", Result: baseline}, {Name: "b", Result: r}}, nil)
	if err == nil {
		err = errors.Join(report.ComparisonText(w, c), report.ComparisonMarkdown(w, c))
	} else if r.Audit != nil {
		err = nil // compare refuses an audit
	}
	return errors.Join(err, report.Summary(w, r, 0), report.Details(w, r), report.Markdown(w, r), report.JUnit(w, r), report.CSV(w, r))
}

func TestAnyOneOddValueInAResultStillRendersAsText(t *testing.T) {
	var r, baseline result.Result
	fields := map[string]reflect.Value{}
	fill(reflect.ValueOf(&baseline).Elem(), "", map[string]reflect.Value{})
	fill(reflect.ValueOf(&r).Elem(), "", fields)
	for _, each := range []*result.Result{&r, &baseline} {
		each.Capacity, each.Runs[0].Queues["q"].Role, each.Runs[0].Harness.Saturated = nil, result.RoleDead, false
	}
	audit := r.Audit
	baseline.Audit = nil
	var text, html bytes.Buffer
	for path, field := range fields {
		// A card replaces the rest of most reports, so it is there only for its own fields.
		if r.Audit = nil; strings.HasPrefix(path, ".Audit") {
			r.Audit = audit
		}
		kept := reflect.ValueOf(field.Interface())
		for _, odd := range oddValues(field.Type()) {
			field.Set(odd)
			text.Reset()
			html.Reset()
			if err := errors.Join(renderAll(&text, &r, &baseline), page.Write(&html, &r)); err != nil {
				t.Errorf("%s = %#v: %v", path, odd, err)
			}
			for out, unwanted := range map[*bytes.Buffer][]string{&text: {"\x1b", "NaN", "Inf"}, &html: {"<b id=x>", "unsupported value"}} {
				for _, word := range unwanted {
					if bytes.Contains(out.Bytes(), []byte(word)) {
						t.Errorf("%s = %#v: a report holds %q", path, odd, word)
					}
				}
			}
		}
		field.Set(kept)
	}
}
