package notation

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the time that a comparison takes.
const longestWord = 255

// Nearest returns the first of known that the fewest edits make of word, in any letter
// case, and whether they are few enough for a slip of the hand.
func Nearest(word string, known []string) (nearest string, near bool) {
	word = strings.ToLower(word[:min(len(word), longestWord)])
	least := -1
	for _, k := range known {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(k)); least < 0 || d < least {
			nearest, least = k, d
		}
	}
	return nearest, least >= 0 && least <= max(2, len(word)/3)
}
