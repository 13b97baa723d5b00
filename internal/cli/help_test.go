package cli

import (
	"strings"
	"testing"
)

func TestEveryCommandsHelpHasAnExampleOfIt(t *testing.T) {
	for _, command := range newApp(nil).VisibleCommands() {
		var help strings.Builder
		app := newApp(nil)
		app.Writer = &help
		if err := app.Run([]string{"dlxbench", command.Name, "--help"}); err != nil {
			t.Fatal(err)
		}
		if _, examples, _ := strings.Cut(help.String(), "Examples:"); !strings.Contains(examples, "dlxbench "+command.Name) {
			t.Errorf("dlxbench %s --help has no example", command.Name)
		}
	}
}
