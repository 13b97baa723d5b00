//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"dlxbench/internal/broker/brokertest"
)

// TestManualExamplesWork follows each page as a reader would. With -v it lists what it could not run.
func TestManualExamplesWork(t *testing.T) {
	t.Parallel()
	pages := readManual(t)
	url := brokertest.Shared(t).URLs()[0]
	var readers errgroup.Group
	readers.SetLimit(6) // they mostly wait, so t.Parallel's one for each core would be too few
	for _, page := range pages {
		readers.Go(func() error {
			t.Run(filepath.Base(page.path), func(t *testing.T) { newDesk(t, url).follow(page) })
			return nil
		})
	}
	_ = readers.Wait() // failures are reported through t
}

func TestManualLinksLeadSomewhereAndReachEveryPage(t *testing.T) {
	pages := readManual(t)
	linked := map[string]bool{pages[0].path: true}
	for _, page := range pages {
		for _, link := range page.links {
			target, err := page.follow(link)
			if err != nil {
				t.Errorf("%s: link %s: %v", page.path, link, err)
			}
			linked[target] = linked[target] || target != page.path
		}
	}
	for _, page := range pages {
		if !linked[page.path] {
			t.Errorf("no page links to %s", page.path)
		}
	}
}

func TestManualProseNamesOnlyWhatExists(t *testing.T) {
	for _, page := range readManual(t) {
		for _, span := range page.spans {
			// A flag alone may belong to another program in the page's examples, which are checked apart.
			shown := flagName.FindString(span) == span && slices.ContainsFunc(page.blocks, func(b fencedBlock) bool { return strings.Contains(b.text, span) })
			if err := checkNames(span); err != nil && !shown {
				t.Errorf("%s: `%s`: %v", page.path, span, err)
			}
		}
	}
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	var flags, spans []string
	for _, page := range readManual(t) {
		spans = append(spans, page.spans...)
		flags = append(flags, flagName.FindAllString(strings.Join(page.spans, " "), -1)...)
	}
	for _, command := range newApp(nil).VisibleCommands() {
		if !slices.ContainsFunc(spans, func(span string) bool { return strings.HasPrefix(span, "dlxbench "+command.Name) }) {
			t.Errorf("the manual lacks dlxbench %s", command.Name)
		}
		for _, flag := range command.VisibleFlags() {
			if name := "--" + flag.Names()[0]; !slices.Contains(flags, name) {
				t.Errorf("the manual lacks %s %s", command.Name, name)
			}
		}
	}
}

func TestManualMistakesAreCaught(t *testing.T) {
	for line, want := range map[string]string{
		"dlxbench walk":                          `no command "walk"`,
		"dlxbench run orders.yaml --repeats 3":   "no flag --repeats",
		"capacity --sweep":                       "no flag --sweep",
		"--fast":                                 "no flag --fast",
		"docker run dlxbench run x --fast":       "no flag --fast",
		"docker compose run --rm bench --fast":   "no flag --fast",
		"make coffee":                            `no target "coffee"`,
		"go test ./nowhere":                      "no such file",
		"kubectl apply -f docs/no-such-job.yaml": "no such file",
	} {
		if err := checkNames(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	for _, link := range []string{"nowhere.md", "reference/commands.md#nowhere", "#nowhere"} {
		if _, err := (manualPage{path: "../../docs/capacity.md"}).follow(link); err == nil {
			t.Errorf("the link %s was accepted", link)
		}
	}
}

var (
	flagName = regexp.MustCompile(`\B--[a-z][a-z-]*`)
	// dlxbenchName is the program, by any path, or its image.
	dlxbenchName = regexp.MustCompile(`^([^:]*/)?dlxbench(\.exe|:[\w.-]+)?$`)
)

// checkNames refuses a command, flag, make target or file of the repository that does not exist.
// It takes prose too, so operands may be missing or stand for something else.
func checkNames(line string) error {
	return checkWords(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \n\"'()", r) }))
}

func checkWords(words []string) error {
	app := newApp(nil)
	switch {
	case len(words) == 0:
		return nil
	case strings.HasPrefix(words[0], "--"):
		return checkFlags(words, app.Commands...)
	case len(words) > 1 && app.Command(words[0]) != nil:
		return checkFlags(words, app.Command(words[0]))
	case len(words) > 1 && dlxbenchName.MatchString(words[0]):
		if app.Command(words[1]) == nil && !strings.HasPrefix(words[1], "--") {
			return fmt.Errorf("no command %q", words[1])
		}
		return checkWords(words[1:])
	case words[0] == "make":
		return checkTargets(words[1:])
	}
	for i, word := range words {
		if i+1 < len(words) && dlxbenchName.MatchString(word) && app.Command(words[i+1]) != nil {
			return checkWords(words[i:])
		}
		if words[0] == "docker" && (word == "bench" || word == "bench-cluster") { // compose services that are dlxbench run
			return checkFlags(words[i:], app.Command("run"))
		}
		if inRepository(words[0], word) {
			if _, err := os.Stat(filepath.Join("../..", strings.TrimSuffix(word, "..."))); err != nil {
				return err
			}
		}
	}
	return nil
}

// inRepository tells a package, or a path in one of our source folders, from any other word.
func inRepository(program, word string) bool {
	folder, _, nested := strings.Cut(word, "/")
	if folder == "." {
		return nested && program == "go"
	}
	if !nested || slices.Contains([]string{"", "..", "bin", "dist", "results"}, folder) || strings.ContainsAny(word, "*:") || placeholder.MatchString(word) {
		return false
	}
	_, err := os.Stat(path.Join("../..", folder))
	return err == nil
}

var placeholder = regexp.MustCompile(`[A-Z]{2}|\b[A-Z]\b|\.\.\.|…`)

func checkFlags(words []string, commands ...*cli.Command) error {
	known := []string{"help", "version"}
	for _, command := range commands {
		for _, flag := range command.Flags {
			known = append(known, flag.Names()...)
		}
	}
	for _, flag := range flagName.FindAllString(strings.Join(words, " "), -1) {
		if !slices.Contains(known, flag[2:]) {
			return fmt.Errorf("no flag %s", flag)
		}
	}
	return nil
}

func checkTargets(words []string) error {
	makefile, err := os.ReadFile("../../Makefile")
	for _, word := range words {
		if !strings.Contains(word, "=") && !strings.Contains(string(makefile), "\n"+word+":") {
			err = errors.Join(err, fmt.Errorf("the Makefile has no target %q", word))
		}
	}
	return err
}

// parsing guards the help flag, which urfave/cli shares among apps.
var parsing sync.Mutex

// parseOnly reads a command line with the real flags. The context is nil for --help and --version.
func parseOnly(args []string) (parsed *cli.Context, err error) {
	app := newApp(nil)
	app.Writer, app.ErrWriter = io.Discard, io.Discard
	for _, command := range app.Commands {
		command.Action = func(c *cli.Context) error { parsed = c; return nil }
	}
	ordered, err := flagsFirst(app, args)
	if err != nil {
		return nil, err
	}
	parsing.Lock()
	defer parsing.Unlock()
	err = app.Run(ordered)
	return parsed, err
}
