package rank

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// A lexicon remembers the terms of each word, as stemming is most of the work.
type lexicon map[string][]string

func (l lexicon) terms(s string) []string {
	var terms []string
	for word := range strings.FieldsFuncSeq(norm.NFKC.String(s), func(r rune) bool { return classOf(r) == other }) {
		known, ok := l[word]
		if !ok {
			known = analyse(word)
			l[word] = known
		}
		terms = append(terms, known...)
	}
	return terms
}

// analyse returns the terms of an unbroken run of letters and digits.
func analyse(word string) []string {
	var terms []string
	letters := slices.DeleteFunc([]rune(norm.NFD.String(word)), isAccent)
	for _, run := range split([]rune(norm.NFC.String(string(letters))), scriptChanges) {
		if classOf(run[0]) == unspaced {
			terms = append(terms, pairs(run)...)
			continue
		}
		terms = appendStem(terms, run)
		if parts := split(run, wordStarts); len(parts) > 1 {
			for _, part := range parts {
				terms = appendStem(terms, part)
			}
			terms = appendShape(terms, run)
		}
	}
	return terms
}

func appendStem(terms []string, letters []rune) []string {
	word := strings.ToLower(string(letters))
	if len(word) < 2 || english.IsStopWord(word) {
		return terms
	}
	return append(terms, english.Stem(word, true))
}

// appendShape lets an identifier find a tool that quotes another of its kind:
// rs429358 and rs671234 are both rs######.
func appendShape(terms []string, letters []rune) []string {
	if !slices.ContainsFunc(letters, unicode.IsDigit) {
		return terms
	}
	return append(terms, strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '#'
		}
		return unicode.ToLower(r)
	}, string(letters)))
}

// pairs stands in for a dictionary where words have no spaces between them.
// Single characters count too, as many are words.
func pairs(run []rune) []string {
	var terms []string
	for i := range run {
		terms = append(terms, string(run[i]))
		if i > 0 {
			terms = append(terms, string(run[i-1:i+1]))
		}
	}
	return terms
}

// split cuts s before each position at which starts is true.
func split(s []rune, starts func(s []rune, i int) bool) [][]rune {
	var parts [][]rune
	from := 0
	for i := 1; i <= len(s); i++ {
		if i == len(s) || starts(s, i) {
			parts, from = append(parts, s[from:i]), i
		}
	}
	return parts
}

func scriptChanges(s []rune, i int) bool {
	return (classOf(s[i-1]) == unspaced) != (classOf(s[i]) == unspaced)
}

// wordStarts finds the words of getPDBEntry2, and leaves IDs whole.
func wordStarts(s []rune, i int) bool {
	before, here := classOf(s[i-1]), classOf(s[i])
	if before == upper && here == upper {
		return i+2 < len(s) && classOf(s[i+1]) == lower
	}
	return before != here && (before != upper || here != lower)
}

type class int

const (
	other class = iota
	digit
	upper
	lower // or of a script with no case
	unspaced
)

func classOf(r rune) class {
	switch {
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r) || r > unicode.MaxLatin1 && unicode.IsMark(r):
		return lower
	case unicode.IsDigit(r):
		return digit
	}
	return other
}

func isAccent(r rune) bool { return '\u0300' <= r && r <= '\u036f' }
