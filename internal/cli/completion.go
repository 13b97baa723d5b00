package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dlxbench/scenarios"
)

// anyFile, among the candidates, tells the shell to add file names.
const anyFile = ":files"

// Each script hands the words so far to candidatesCommand, so none goes stale.
var completionScripts = map[string]string{
	"bash": `_dlxbench() {
	local word file
	COMPREPLY=()
	while IFS= read -r word; do
		if [[ $word == :files ]]; then
			compopt -o filenames 2>/dev/null
			while IFS= read -r file; do COMPREPLY+=("$file"); done < <(compgen -f -- "$2")
		else
			COMPREPLY+=("$word")
		fi
	done < <("${1/#\~/$HOME}" __complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
}
complete -F _dlxbench dlxbench
`,
	"zsh": `_dlxbench() {
	local -a found
	found=(${(f)"$(${~words[1]} __complete -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
	compadd -- ${found:#:files}
	(( ${found[(Ie):files]} )) && _files
	(( compstate[nmatches] ))
}
compdef _dlxbench dlxbench
`,
	"fish": `function __dlxbench_candidates
	set -l words (commandline -opc)
	set -l current (commandline -ct)
	set -l program $words[1]
	set -e words[1]
	for word in ($program __complete -- $words "$current" 2>/dev/null)
		if test "$word" = :files
			__fish_complete_path "$current"
		else
			printf '%s\n' $word
		end
	end
end
complete -c dlxbench -f -a '(__dlxbench_candidates)'
`,
}

func shells() []string { return slices.Sorted(maps.Keys(completionScripts)) }

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands, flags and scenario names",
		ArgsUsage: strings.Join(shells(), "|"),
		Description: `Examples:
  eval "$(dlxbench completion bash)"    in ~/.bashrc
  eval "$(dlxbench completion zsh)"     in ~/.zshrc, after compinit
  dlxbench completion fish | source     in ~/.config/fish/config.fish`,
		Action: printCompletion,
	}
}

func printCompletion(c *cli.Context) error {
	if err := operands(c, 1, 1); err != nil {
		return err
	}
	script, known := completionScripts[c.Args().First()]
	if !known {
		return fmt.Errorf("no completion for %q; choose one of %s", c.Args().First(), strings.Join(shells(), ", "))
	}
	return printText(c, script)
}

// candidatesCommand prints what the last of its operands could become, one to a line.
func candidatesCommand() *cli.Command {
	return &cli.Command{
		Name:   "__complete",
		Hidden: true,
		Action: func(c *cli.Context) error {
			words := c.Args().Slice()
			if len(words) == 0 {
				words = []string{""}
			}
			before, current := words[:len(words)-1], words[len(words)-1]
			var out strings.Builder
			for _, candidate := range candidates(c.App, before, strings.HasPrefix(current, "-")) {
				if candidate == anyFile || strings.HasPrefix(candidate, current) {
					out.WriteString(candidate + "\n")
				}
			}
			return printText(c, out.String())
		},
	}
}

// candidates lists the flags, or else the other words, that may follow before.
func candidates(app *cli.App, before []string, flags bool) (words []string) {
	if len(before) == 0 && flags {
		return []string{"--help", "--version"}
	}
	if len(before) == 0 || before[0] == "help" {
		for _, command := range app.VisibleCommands() {
			words = append(words, command.Name)
		}
		return words
	}
	command := app.Command(before[0])
	previous, afterFlag := strings.CutPrefix(before[len(before)-1], "--")
	switch {
	case command == nil:
		return nil
	case afterFlag && valueFlag(command, previous) != nil:
		return []string{anyFile}
	case flags:
		for _, flag := range command.VisibleFlags() {
			words = append(words, "--"+flag.Names()[0])
		}
		return append(words, "--help")
	}
	return operandCandidates(command)
}

func operandCandidates(command *cli.Command) []string {
	switch {
	case command.ArgsUsage == "":
		return nil
	case command.Name == "completion":
		return shells()
	case command.Name == "init":
		return scenarios.BundledNames()
	case command.ArgsUsage == "SCENARIO", command.Name == "check":
		return append(scenarios.BundledNames(), anyFile)
	}
	return []string{anyFile}
}
