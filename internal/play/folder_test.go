package play

import (
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestRunsStartedTogetherGetTheirOwnFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, want := range []string{"results/a-b-20300102-030405", "results/a-b-20300102-030405-2"} {
		out, err := Claim("", "a/../b", now)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(out.Release)
		if filepath.ToSlash(out.path) != want {
			t.Errorf("got %s, want %s", out.path, want)
		}
		if _, err := Claim(out.path, "other", now); !errors.Is(err, errFolderTaken) {
			t.Errorf("claiming %s twice: %v", out.path, err)
		}
	}
}
