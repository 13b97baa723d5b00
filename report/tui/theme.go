package tui

import "github.com/muesli/termenv"

// ink is the parameters of an SGR sequence; "" is the terminal's own text.
type ink string

func (i ink) on(text string) string {
	if i == "" || text == "" {
		return text
	}
	return termenv.CSI + string(i) + "m" + text + termenv.CSI + "0m"
}

// okabeIto is the colour-blind-safe palette for a light and a dark background. A colour
// that would be faint on one of them keeps its hue there and changes its lightness.
var okabeIto = [...]struct{ light, dark string }{
	{"#0072B2", "#2A8FD0"}, {"#B07900", "#E69F00"}, {"#009E73", "#009E73"},
	{"#B85C90", "#CC79A7"}, {"#2B8CC4", "#56B4E9"}, {"#D55E00", "#D55E00"},
}

type theme struct {
	palette                      [len(okabeIto)]ink
	strong, dim, good, warn, bad ink
	shade                        ink // a background
	colourless                   bool
}

func newTheme(profile termenv.Profile, dark bool) theme {
	if profile == termenv.Ascii {
		return theme{colourless: true}
	}
	pick := func(onLight, onDark string, background bool) ink {
		if dark {
			return ink(profile.Color(onDark).Sequence(background))
		}
		return ink(profile.Color(onLight).Sequence(background))
	}
	t := theme{strong: termenv.BoldSeq, dim: pick("#6C6C6C", "#8A8A8A", false), shade: pick("#E4E4E4", "#3A3A3A", true)}
	for i, colour := range okabeIto {
		t.palette[i] = pick(colour.light, colour.dark, false)
	}
	t.warn, t.good, t.bad = t.palette[1], t.palette[2], t.palette[5]
	return t
}

func (t theme) colour(n int) ink { return t.palette[n%len(t.palette)] }
