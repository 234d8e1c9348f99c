package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A mark is a decimal mark.
type mark int

const (
	point mark = iota
	comma
	noMark
)

func (m mark) other() mark { return 1 - m }

func (m mark) String() string { return ".,"[m : m+1] }

// A number is the reading of one cell.
type number struct {
	value float64
	// mark is the decimal mark that the cell has, or that its thousands imply.
	mark mark
	// ambiguous says that the mark may instead separate thousands, as in 1,234. The
	// value is then the decimal reading.
	ambiguous bool
	grouped   bool // it certainly has separators of thousands
	// unit is what follows the digits, or what the notation implies.
	unit     string
	notation notation
	bound    Bound
}

// parseDigits reads a sign, digits with any separators, and an exponent.
func parseDigits(cell string) (n number, ok bool) {
	start, end := 0, len(cell) // of the digits and separators
	if cell != "" && (cell[0] == '-' || cell[0] == '+') {
		start = 1
	}
	separators, last := 0, 0
	var whole int64 // the digits as one number, while they are few
	for i := start; i < end; i++ {
		switch c := cell[i]; {
		case c >= '0' && c <= '9':
			whole = 10*whole + int64(c-'0')
		case c == '.' || c == ',' || c == ' ' || c == '\'':
			separators, last = separators+1, i
		case c == 'e' || c == 'E':
			end = i
		default:
			return n, false
		}
	}
	n.mark = noMark
	decimals := 0
	switch {
	case separators == 0:
	case separators == 1 && markOf(cell[last]) != noMark:
		n.mark, decimals = markOf(cell[last]), end-last-1
		n.ambiguous = end == len(cell) && decimals == 3 && leadsThousands(cell[start:last])
	default:
		var digits string
		if digits, n.mark, n.grouped = ungroup(cell[start:end]); !n.grouped {
			return n, false
		}
		n.value, ok = parseFloat(cell[:start] + digits + cell[end:])
		return n, ok
	}
	// Up to 15 digits and their power of ten are both exact, so their ratio is rounded rightly.
	if digits := end - start - separators; end == len(cell) && digits >= 1 && digits <= 15 {
		if n.value = float64(whole) / math.Pow10(decimals); cell[0] == '-' {
			n.value = -n.value
		}
		return n, true
	}
	if n.mark == comma {
		cell = cell[:last] + "." + cell[last+1:]
	}
	n.value, ok = parseFloat(cell)
	return n, ok
}

// parseFloat is strconv.ParseFloat without Go's underscores.
func parseFloat(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && !strings.Contains(s, "_")
}

func markOf(c byte) mark {
	switch c {
	case '.':
		return point
	case ',':
		return comma
	}
	return noMark
}

// leadsThousands reports whether digits could come before a separator of thousands.
func leadsThousands(digits string) bool {
	return len(digits) >= 1 && len(digits) <= 3 && digits[0] != '0'
}

func allDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// ungroup rewrites digits that have separators of thousands in the plain form.
func ungroup(s string) (digits string, m mark, ok bool) {
	const separators = "., '"
	separator, last := s[strings.IndexAny(s, separators)], strings.LastIndexAny(s, separators)
	fraction := ""
	if m = markOf(separator); m != noMark {
		m = m.other()
	}
	if s[last] != separator {
		if m = markOf(s[last]); m == noMark {
			return "", m, false
		}
		s, fraction = s[:last], "."+s[last+1:]
	}
	groups := strings.Split(s, string(separator))
	ok = leadsThousands(groups[0]) && !slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 3 || !allDigits(g) })
	return strings.Join(groups, "") + fraction, m, ok
}

// thousands returns the other reading of an ambiguous number.
func thousands(x float64) float64 { return math.Round(x * 1000) }
