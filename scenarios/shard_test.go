package scenarios

import (
	"strings"
	"testing"
)

func TestShardsTogetherHaveTheWholeCapacity(t *testing.T) {
	file, err := Parse("t.yaml", []byte(`
duration: 1s
queues: {q: {max_length: 12, max_bytes: 1001}}
publishers: {p: {to: q, rate: 100}}
consumers: {c: {queue: q, count: 8, fail: {over_capacity: 50}}}`))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(Options{})
	if err != nil {
		t.Fatal(err)
	}
	whole := plans[0].YAML()
	part, err := plans[0].Divide(Shard{Index: 1, Count: 4})
	if err != nil {
		t.Fatal(err)
	}
	if q, c := part.Queues[0], part.Consumers[0]; *q.MaxLength != 3 || *q.MaxBytes != 250 || c.Count != 2 || c.Fail.OverCapacity != 12.5 || part.Whole().YAML() != whole {
		t.Errorf("a quarter is\n%s", part.YAML())
	}
	for count, want := range map[int]string{3: `consumer "c" has count: 8`, 8: `queue "q" has max_length: 12`} {
		if _, err := plans[0].Divide(Shard{Count: count}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("into %d: %v", count, err)
		}
	}
}
