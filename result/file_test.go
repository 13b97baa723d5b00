package result

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestWrittenResultReadsBackWithEmptyLists(t *testing.T) {
	run := &Run{Variant: "dlx", Complete: true, Census: Census{Finished: true}}
	Judge(run)
	want := &Result{Format: Format, Scenario: "orders", Command: []string{"dlxbench"}, Runs: []*Run{run}}
	path := filepath.Join(t.TempDir(), "result.json")
	if err := Write(path, want); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Read = %+v, %v; want %+v", got, err, want)
	}
	data, _ := os.ReadFile(path)
	for _, field := range []string{`"findings": []`, `"flows": []`, `"series": []`, `"queues": {}`} {
		if !strings.Contains(string(data), field) {
			t.Errorf("the file lacks %s", field)
		}
	}
}

func TestReadSaysWhyAFileIsRefused(t *testing.T) {
	for content, want := range map[string]error{
		``:                                ErrTruncated,
		`{"format": 1, "runs": [{"var`:    ErrTruncated,
		`name: orders`:                    ErrForeign,
		`[1]`:                             ErrForeign,
		`{"queues": []}`:                  ErrForeign,
		`{"format": 1}`:                   ErrForeign,
		`{"format": 1, "runs": [null]}`:   ErrForeign,
		`{"format": 1, "runs": []} {}`:    ErrForeign,
		`{"format": 2, "runs": "shards"}`: ErrNewer,

		`{"format": 1, "runs": [{"queues": {"q": null}}]}`: ErrForeign,
	} {
		path := filepath.Join(t.TempDir(), "result.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); !errors.Is(err, want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %v", content, err, want)
		}
	}
}
