package result

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"testing"
)

// A released format opens whole in every later release. Never regenerate the file; add one for a new format.
func TestFormat1OpensWhole(t *testing.T) {
	const path = "testdata/format1.json"
	r, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if buckets, err := r.Runs[0].Latency.Buckets(); err != nil || len(buckets) == 0 {
		t.Errorf("its histogram has %d buckets: %v", len(buckets), err)
	}
	var trees [2]any
	stored, readErr := os.ReadFile(path)
	again, encodeErr := Encode(r)
	if err := errors.Join(readErr, encodeErr, json.Unmarshal(stored, &trees[0]), json.Unmarshal(again, &trees[1])); err != nil {
		t.Fatal(err)
	}
	keepsAll(t, "", trees[0], trees[1])
}

// keepsAll allows for fields that were added since.
func keepsAll(t *testing.T, path string, stored, now any) {
	switch stored := stored.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range stored {
			keepsAll(t, path+"."+name, value, fields[name])
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(stored) {
			t.Fatalf("%s has %d items, and had %d", path, len(items), len(stored))
		}
		for i, item := range stored {
			keepsAll(t, path+"[]", item, items[i])
		}
	default:
		if !reflect.DeepEqual(stored, now) {
			t.Errorf("%s is %v, and was %v", path, now, stored)
		}
	}
}
