package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stickbreak/stickbreak/internal/input"
)

// required returns the names without which a file cannot be read.
func (r Request) required() []string {
	names := slices.Concat(r.Given, r.counts())
	if !r.GivenAlone {
		names = slices.Concat(r.Numbers, names)
	}
	if !r.Optional {
		names = slices.Concat(names, r.Tags, r.Texts)
	}
	return names
}

func (r Request) counts() []string {
	if r.Count == "" {
		return nil
	}
	return []string{r.Count}
}

// runEnds finds the first and last name in first:last. Either may hold a colon itself,
// as the fatty acid C16:0 does, so each colon is tried.
func runEnds(run string, exists func(name string) bool) (first, last string, ok bool) {
	for i, c := range run {
		if c == ':' && i > 0 && i < len(run)-1 && exists(run[:i]) && exists(run[i+1:]) {
			return run[:i], run[i+1:], true
		}
	}
	return "", "", false
}

// countHeld returns how many of the required names a row holds.
func countHeld(cells []string, req Request) int {
	held := make(map[string]bool, len(cells))
	for _, cell := range cells {
		held[nameWords(cell)] = true
	}
	exists := func(name string) bool { return held[nameWords(name)] }
	n := 0
	for _, name := range req.required() {
		if _, _, run := runEnds(name, exists); run || exists(name) {
			n++
		}
	}
	return n
}

func holdsAll(cells []string, req Request) bool { return countHeld(cells, req) == len(req.required()) }

// A selection locates the requested columns in a header. An absent one is -1.
type selection struct {
	names                []string           // of every column
	places               []map[string][]int // of each name, by spelling
	numbers, texts, tags []int
	data, given          int      // how many of the numbers are of the Request's Numbers, and of its Given
	incomplete           bool     // of the Request
	known                []string // the same
	err                  error    // about the first name that is absent or ambiguous
}

func selectColumns(header []string, req Request) selection {
	s := selection{names: make([]string, len(header)), incomplete: req.Incomplete, known: req.Known}
	for i, cell := range header {
		s.names[i] = strings.Clone(exactName(cell))
	}
	for _, spell := range spellings {
		places := map[string][]int{}
		for i, name := range s.names {
			places[spell(name)] = append(places[spell(name)], i)
		}
		s.places = append(s.places, places)
	}
	if !req.GivenAlone || slices.ContainsFunc(req.Numbers, s.exists) {
		s.data = s.addNumbers(req.Numbers, req.Again)
	}
	s.given = s.addNumbers(req.Given, req.Again)
	for _, name := range req.counts() {
		s.numbers = append(s.numbers, s.locate(name))
	}
	for _, name := range req.Texts {
		place := -1
		if !req.Optional || s.exists(name) {
			place = s.locate(name)
		}
		s.texts = append(s.texts, place)
	}
	for _, name := range req.Tags {
		if !req.Optional || s.exists(name) {
			s.tags = append(s.tags, s.locate(name))
		}
	}
	return s
}

// addNumbers locates a list of numeric columns, and returns how many it proves to name.
func (s *selection) addNumbers(list []string, again bool) int {
	before := len(s.numbers)
	for _, name := range list {
		if again && slices.Contains(s.names, name) && slices.Contains(s.names, dataPrefix+name) && !slices.Contains(list, dataPrefix+name) {
			name = dataPrefix + name
		}
		s.numbers = append(s.numbers, s.locateRun(name)...)
	}
	return len(s.numbers) - before
}

// Locate returns the places among names of a list of columns, which is matched as a
// Request's Numbers are. Its error is an *input.Error.
func Locate(names, list []string) ([]int, error) {
	s := selectColumns(names, Request{Numbers: list})
	if s.err != nil {
		return nil, input.Errorf("%w", s.err)
	}
	return s.numbers, nil
}

// matches returns the columns that a name fits, under the first of the spellings that finds any.
func (s *selection) matches(name string) []int {
	for k, spell := range spellings {
		if found := s.places[k][spell(name)]; found != nil {
			return found
		}
	}
	return nil
}

func (s *selection) exists(name string) bool { return s.matches(name) != nil }

func (s *selection) locate(name string) int {
	found := s.matches(name)
	switch {
	case s.err != nil:
	case len(found) > 1:
		s.err = s.errAmbiguous(name, found[0], found[1])
	case found == nil:
		s.err = s.errAbsent(name)
	}
	if found == nil {
		return -1
	}
	return found[0]
}

// locateRun returns the place of a column, or else the places from first to last.
func (s *selection) locateRun(name string) []int {
	first, last, ok := runEnds(name, s.exists)
	if !ok {
		// If one end exists, the error should name the other.
		first, last, ok = strings.Cut(name, ":")
		ok = ok && first != "" && last != "" && (s.exists(first) || s.exists(last))
	}
	if !ok || s.exists(name) {
		return []int{s.locate(name)}
	}
	from, to := s.locate(first), s.locate(last)
	if s.err == nil && from > to {
		s.err = fmt.Errorf("column %s comes after %s; write the run as %s", quote(first), quote(last), quote(last+":"+first))
	}
	if s.err != nil {
		return []int{-1}
	}
	var places []int
	for place := from; place <= to; place++ {
		if s.names[place] == "" {
			s.err = fmt.Errorf("column %d, in the run %s, has no name; name it, or list the runs on either side of it", place+1, quote(name))
		}
		places = append(places, place)
	}
	return places
}

// used returns the places of all the requested columns that exist, in rising order.
func (s selection) used() []int {
	places := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.numbers, s.texts, s.tags))))
	return slices.DeleteFunc(places, func(place int) bool { return place < 0 })
}

// spelt returns the header's names for some columns.
func (s selection) spelt(places []int) []string {
	names := make([]string, len(places))
	for k, place := range places {
		if place >= 0 {
			names[k] = s.names[place]
		}
	}
	return names
}

// countNumbers counts the numeric columns of a row that hold a number or a limit, and a missing value.
func (s selection) countNumbers(cells []string, missing missingCodes) (numbers, absent int) {
	for _, place := range s.numbers {
		if cell := cellAt(cells, place); missing.inNumbers(cell) {
			absent++
		} else if _, ok := parseCell(cell); ok {
			numbers++
		}
	}
	return numbers, absent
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
		message += "; if the file has no header, set Format.NoHeader = true, which names the columns 1, 2 and so on"
	case len(names) > 0:
		message += " (the nearest is " + quote(nearest(name, names)) + ")"
	}
	return fmt.Errorf("%s; the columns are %s", message, quoteAll(names))
}
