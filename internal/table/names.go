package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const encodingRemedy = "name the file's encoding with Format.Encoding, such as windows-1252 or utf-16le"

// trim removes space, and the invisible characters that exports leave, from both ends.
func trim(s string) string {
	if s == "" || s[0] > ' ' && s[0] < utf8.RuneSelf && s[len(s)-1] > ' ' && s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r == '\u200b' || r == '\ufeff'
	})
}

// spellings are the forms in which two names are compared, from the strictest to the loosest.
var spellings = []func(string) string{exactName, foldedName, nameWords}

func exactName(s string) string { return norm.NFC.String(unguard(trim(s))) }

// groupLabel is exactName with plain spaces for no-break ones, which look the same.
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
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return joinFirst(quoted, 60, "more")
}

// joinFirst lists the first items, and then how many are left out.
func joinFirst(items []string, most int, rest string) string {
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d %s", len(items)-most, rest))
	}
	return strings.Join(items, ", ")
}
