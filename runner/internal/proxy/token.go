package proxy

import (
	"bytes"
	"slices"
)

const (
	prefixSize = 6
	// fewTokens is how many are told apart by a plain search. Beyond it, a large batch would take quadratic time.
	fewTokens = 32
)

// FindTokens appends to into the tokens in text that it does not yet have, in the order in which they come.
func FindTokens(into []Token, text []byte, prefix string) []Token {
	search := tokenSearch{prefix: prefix, found: into}
	search.scan(text)
	return search.found
}

// tokenSearch gathers the different tokens of several texts.
type tokenSearch struct {
	prefix    string
	firstOnly bool
	found     []Token
	index     map[Token]bool // of found, once it is long

	seam [2 * (TokenSize - 1)]byte // the end of the last piece, then the start of the next
	tail int                       // how much of seam is the former
}

func (s *tokenSearch) done() bool { return s.firstOnly && len(s.found) > 0 }

func (s *tokenSearch) scan(text []byte) {
	for !s.done() {
		at := bytes.Index(text, []byte(s.prefix))
		if at < 0 || len(text)-at < TokenSize {
			return
		}
		if token := Token(text[at:]); isBase32(token[prefixSize:]) {
			s.add(token)
		}
		text = text[at+1:]
	}
}

// scanPiece scans the next piece of one text, and finds the tokens that begin in earlier pieces too.
func (s *tokenSearch) scanPiece(piece []byte) {
	const overlap = TokenSize - 1
	joined := append(s.seam[:s.tail], piece[:min(len(piece), overlap)]...)
	s.scan(joined)
	s.scan(piece)
	if len(piece) > overlap {
		joined = piece
	}
	s.tail = copy(s.seam[:], joined[max(len(joined)-overlap, 0):])
}

func (s *tokenSearch) add(token Token) {
	if len(s.found) < fewTokens {
		if !slices.Contains(s.found, token) {
			s.found = append(s.found, token)
		}
		return
	}
	if s.index == nil {
		s.index = map[Token]bool{}
		for _, known := range s.found {
			s.index[known] = true
		}
	}
	if !s.index[token] {
		s.index[token] = true
		s.found = append(s.found, token)
	}
}

func isBase32(text []byte) bool {
	for _, c := range text {
		if (c < 'a' || c > 'z') && (c < '2' || c > '7') {
			return false
		}
	}
	return true
}
