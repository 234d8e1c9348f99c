package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const encodingRemedy = "name the file's encoding with --encoding, such as windows-1252 or utf-16le"

// trim removes space, and the invisible characters that exports leave, from both ends.
func trim(s string) string {
	if s == "" || s[0] > ' ' && s[0] < utf8.RuneSelf && s[len(s)-1] > ' ' && s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\u200b' || r == '\ufeff'
	})
}

// spellings reduce a name to what must agree, from the strictest to the loosest.
var spellings = []func(string) string{exactName, foldedName, nameWords}

func exactName(s string) string { return norm.NFC.String(trim(s)) }

// groupLabel also makes a no-break space, which looks like any other, a plain one.
func groupLabel(s string) string { return strings.ReplaceAll(exactName(s), "\u00a0", " ") }

// nearTwins returns a note if two labels differ only in case, width or punctuation,
// which is more often a slip than two groups.
func nearTwins(column string, labels []string) []string {
	seen := make(map[string]string, len(labels))
	for _, label := range labels {
		key := nameWords(norm.NFKC.String(label))
		if twin, ok := seen[key]; ok {
			return []string{fmt.Sprintf("kept %s and %s in column %s as two groups; if they are one, spell them alike",
				quote(twin), quote(label), quote(column))}
		}
		seen[key] = label
	}
	return nil
}

func foldedName(s string) string { return strings.ToLower(exactName(s)) }

// nameWords makes "Bill length", "bill.length" and "bill_length" the same.
func nameWords(s string) string {
	words := strings.FieldsFunc(strings.TrimLeft(foldedName(s), "#"), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || r == '.'
	})
	if len(words) == 0 {
		return foldedName(s)
	}
	return strings.Join(words, " ")
}

// required returns the names without which a file cannot be read.
func (r Request) required() []string {
	if r.TextsOptional {
		return slices.Concat(r.Numbers, r.Tags)
	}
	return slices.Concat(r.Numbers, r.Texts, r.Tags)
}

// countHeld returns how many of the required names a row holds.
func countHeld(cells []string, req Request) int {
	held := make(map[string]bool, len(cells))
	for _, cell := range cells {
		held[nameWords(cell)] = true
	}
	n := 0
	for _, name := range req.required() {
		if held[nameWords(name)] {
			n++
		}
	}
	return n
}

func holdsAll(cells []string, req Request) bool { return countHeld(cells, req) == len(req.required()) }

// A selection locates the requested columns in a header. An absent one is -1.
type selection struct {
	names                []string // of every column
	numbers, texts, tags []int
	err                  error // about the first name that is absent or ambiguous
}

func selectColumns(header []string, req Request) selection {
	s := selection{names: make([]string, len(header))}
	for i, cell := range header {
		s.names[i] = strings.Clone(exactName(cell))
	}
	keys := make([]map[string][]int, len(spellings))
	for k, spell := range spellings {
		keys[k] = map[string][]int{}
		for i, name := range s.names {
			keys[k][spell(name)] = append(keys[k][spell(name)], i)
		}
	}
	locate := func(names []string, optional bool) (places []int) {
		for _, name := range names {
			var found []int
			for k := 0; k < len(spellings) && found == nil; k++ {
				found = keys[k][spellings[k](name)]
			}
			switch {
			case s.err != nil:
			case len(found) > 1:
				s.err = s.errAmbiguous(name, found[0], found[1])
			case found == nil && !optional:
				s.err = s.errAbsent(name)
			}
			places = append(places, append(found, -1)[0])
		}
		return places
	}
	s.numbers, s.texts, s.tags = locate(req.Numbers, false), locate(req.Texts, req.TextsOptional), locate(req.Tags, false)
	return s
}

// spelt returns the header's names for some columns.
func (s selection) spelt(places []int) []string {
	names := make([]string, len(places))
	for k, place := range places {
		names[k] = cellAt(s.names, place)
	}
	return names
}

// census counts the numeric columns of a row that hold a number, and a missing value.
func (s selection) census(cells []string, missing missingCodes) (numbers, absent int) {
	for _, place := range s.numbers {
		if cell := cellAt(cells, place); missing.isNumber(cell) {
			absent++
		} else if looksNumeric(cell) {
			numbers++
		}
	}
	return numbers, absent
}

// cellAt returns a trimmed cell, or "" if the row has none there.
func cellAt(cells []string, place int) string {
	if place < 0 || place >= len(cells) {
		return ""
	}
	return trim(cells[place])
}

func (s selection) errAmbiguous(name string, a, b int) error {
	remedy := "spell it exactly as the header does"
	if s.names[a] == s.names[b] {
		remedy = "rename one of them"
	}
	return fmt.Errorf("the name %s fits both column %d (%s) and column %d (%s); %s",
		quote(name), a+1, quote(s.names[a]), b+1, quote(s.names[b]), remedy)
}

func (s selection) errAbsent(name string) error {
	names := slices.DeleteFunc(slices.Clone(s.names), func(n string) bool { return n == "" })
	all := strings.Join(names, "")
	message := "there is no column " + quote(name)
	switch {
	case strings.ContainsRune(all, 0):
		return errors.New("this is not UTF-8 text, xlsx or Parquet, plain or in gzip; convert it to one of those, or " + encodingRemedy)
	case !utf8.ValidString(all):
		message += ", and the header is not UTF-8; " + encodingRemedy
	case slices.ContainsFunc(names, looksNumeric):
		message += "; if the file has no header, add a first row of column names"
	case len(names) > 0:
		message += " (the nearest is " + quote(nearest(name, names)) + ")"
	}
	return fmt.Errorf("%s; the columns are %s", message, quoteAll(names))
}

// nearest returns the candidate that takes fewest edits to reach from name. One that
// contains the name, as "angle_deg" does "angle", counts as one edit away.
func nearest(name string, candidates []string) string {
	key := nameWords(shorten(name))
	distance := func(candidate string) int {
		other := nameWords(shorten(candidate))
		if strings.Contains(other, key) {
			return 1
		}
		return editDistance([]rune(key), []rune(other))
	}
	return slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}

// editDistance returns the Levenshtein distance.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// shorten cuts text that is too long for a message.
func shorten(s string) string {
	runes := 0
	for i := range s {
		if runes++; runes > 60 {
			return s[:i] + "…"
		}
	}
	return s
}

// quote shows the user's text in a message, with control characters escaped.
func quote(s string) string { return strconv.Quote(shorten(s)) }

func quoteAll(names []string) string {
	const most = 60
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
