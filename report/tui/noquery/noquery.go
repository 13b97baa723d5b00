// Package noquery keeps bubbletea's init from asking the terminal for its background colour,
// which would hold up every command for 5 s on a terminal that does not answer. Go initialises
// packages in the order of their import paths, so this one must sort before github.com.
package noquery

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }
