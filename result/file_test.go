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
	run.FillLists()
	run.Findings = []Finding{}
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

func TestReadTakesAResultAsShellsSaveIt(t *testing.T) {
	const text = "{\"format\": 1, \"scenario\": \"é\",\r\n\"runs\": []}\r\n"
	utf16 := []byte{0xff, 0xfe}
	for _, r := range text {
		utf16 = append(utf16, byte(r), 0)
	}
	for _, content := range [][]byte{[]byte("\ufeff" + text), utf16} {
		path := filepath.Join(t.TempDir(), "result.json")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := Read(path); err != nil || r.Scenario != "é" {
			t.Errorf("%q: got %+v, %v", content, r, err)
		}
	}
}

func TestAnEditedResultIsRefusedWithThePlace(t *testing.T) {
	for content, want := range map[string]string{
		"{\"format\": 1,\n\"runs\": [],}":                   "invalid JSON at 2:12; remove the comma before this bracket",
		"{\"format\": 1,\n\"runs\": [{\"window\": \"5\"}]}": "at 2:23, runs.window cannot hold this string",
	} {
		if _, err := decode([]byte(content)); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestTheStartIsReadInEachUsualForm(t *testing.T) {
	for _, text := range []string{"1970-01-01T00:01:00Z", "1970-01-01 00:01:00.5Z", "1970-01-01T01:01:00+0100"} {
		if r, err := decode([]byte(`{"format": 1, "runs": [], "started": "` + text + `"}`)); err != nil || r.Started.Unix() != 60 {
			t.Errorf("%s: got %+v, %v", text, r, err)
		}
	}
}
