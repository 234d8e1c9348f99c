package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A dialect is what a whole file shows about how its numbers are written.
type dialect struct {
	typed      bool    // numbers are stored as such, and arrive with a point
	semicolons bool    // which go with decimal commas
	shows      [2]bool // by mark: some cell certainly has it
}

// A witness is the first cell of a column that is written in some way.
type witness struct {
	position
	cell string
}

func (w witness) found() bool { return w.row > 0 }

func (w *witness) see(cell string, at position) {
	if !w.found() {
		*w = witness{at, strings.Clone(cell)}
	}
}

// A numericColumn collects numbers. Whether 1,234 is about one or about a thousand
// is settled at the end, from every cell of the column.
type numericColumn struct {
	name   string
	given  mark // by the user
	typed  bool
	values blocks[float64]
	// By mark: the first cell that certainly has it, and the first that may.
	certain, doubtful [2]witness
	// By mark: a set of bits for the kept rows that are ambiguous.
	ambiguous        [2][]uint64
	grouped, integer bool
	percent, bare    witness
}

// read interprets a cell, and reports whether it holds a value.
func (c *numericColumn) read(cell string, at position, missing missingCodes) (number, bool, error) {
	if missing.isNumber(cell) {
		return number{}, false, nil
	}
	n, ok := parseNumber(cell)
	if !ok {
		return n, false, c.errUnreadable(cell, at)
	}
	if slices.Contains(missing.values, n.value) {
		return n, false, nil
	}
	if n.percent {
		c.percent.see(cell, at)
	} else if n.value != 0 {
		c.bare.see(cell, at)
	}
	c.grouped = c.grouped || n.grouped
	switch {
	case n.mark == noMark:
		c.integer = true
	case c.typed && n.mark == point && !n.grouped:
		n.ambiguous = false
	case n.ambiguous:
		c.doubtful[n.mark].see(cell, at)
	case c.given == n.mark.other():
		return n, false, cellError(at, c.name, "%s does not have the decimal mark of --decimal %q; correct one of them", quote(cell), c.given)
	default:
		c.certain[n.mark].see(cell, at)
	}
	return n, true, nil
}

func (c *numericColumn) errUnreadable(cell string, at position) error {
	problem := "is not a number"
	switch lower := strings.ToLower(strings.TrimLeft(cell, "+-")); {
	case !utf8.ValidString(cell):
		return cellError(at, c.name, "%s is not UTF-8; %s", quote(cell), encodingRemedy)
	case nameWords(cell) == nameWords(c.name):
		return cellError(at, c.name, "%s is not a number: the header is repeated; remove this row", quote(cell))
	case lower == "inf" || lower == "infinity" || lower == "∞":
		problem = "is not a finite number"
	}
	return cellError(at, c.name, "%s %s; write the number alone, or if it stands for a missing value, name it with --na", quote(cell), problem)
}

func (c *numericColumn) add(n number) {
	if i := c.values.len; n.ambiguous {
		bits := &c.ambiguous[n.mark]
		for len(*bits) <= i/64 {
			*bits = append(*bits, 0)
		}
		(*bits)[i/64] |= 1 << (i % 64)
	}
	c.values.add(n.value)
}

// finish returns the column's values, with notes on how it was read.
func (c *numericColumn) finish(file dialect) (values []float64, notes []string, err error) {
	if c.percent.found() && c.bare.found() {
		return nil, nil, c.errMixed(c.percent, c.bare, "write a per cent sign after all of the values or none")
	}
	decimal, err := c.decimalMark(file)
	if err != nil {
		return nil, nil, err
	}
	values = c.values.join()
	if w := c.doubtful[decimal.other()]; w.found() {
		bits := c.ambiguous[decimal.other()]
		for i := range min(len(values), 64*len(bits)) {
			if bits[i/64]>>(i%64)&1 == 1 {
				values[i] = thousands(values[i])
			}
		}
		notes = append(notes, c.noteReading(w, thousands))
	}
	if w := c.doubtful[decimal]; w.found() && c.given == noMark && file.semicolons && !file.shows[decimal] {
		notes = append(notes, c.noteReading(w, func(x float64) float64 { return x }))
	}
	if c.percent.found() {
		notes = append(notes, fmt.Sprintf("read column %s in per cent, without the sign", quote(c.name)))
	}
	return values, notes, nil
}

func (c *numericColumn) noteReading(w witness, reading func(float64) float64) string {
	n, _ := parseNumber(w.cell)
	return fmt.Sprintf("read %s in column %s as %v; --decimal sets the decimal mark", quote(w.cell), quote(c.name), reading(n.value))
}

// decimalMark returns the column's decimal mark, or an error if that would be a guess.
func (c *numericColumn) decimalMark(file dialect) (mark, error) {
	if c.given != noMark {
		return c.given, nil
	}
	if c.certain[point].found() && c.certain[comma].found() {
		return 0, c.errMixed(c.certain[comma], c.certain[point], "use one decimal mark throughout")
	}
	for _, m := range []mark{point, comma} {
		if !c.certain[m].found() {
			continue
		}
		// Among 12.5 and 13.1, a lone 1,234 is as likely a slip as a thousand.
		if w := c.doubtful[m.other()]; w.found() && !c.grouped {
			return 0, c.errAmbiguous(w)
		}
		return m, nil
	}
	m := point
	if c.doubtful[comma].found() {
		m = comma
	}
	own, other := file.shows[m], file.shows[m.other()]
	switch {
	case !c.doubtful[m].found():
		return m, nil
	case c.doubtful[m.other()].found() || own && other && m == comma:
	case own:
		return m, nil
	case other && !file.typed && (m == comma || file.semicolons):
		return m.other(), nil
	case other:
	case m == point && (!file.semicolons || !c.integer), m == comma && file.semicolons && !c.integer:
		return m, nil
	}
	return 0, c.errAmbiguous(c.doubtful[m])
}

func (c *numericColumn) errAmbiguous(w witness) error {
	n, _ := parseNumber(w.cell)
	return cellError(w.position, c.name, "%s could be %v or %.0f; give --decimal %q for the first reading, or --decimal %q for the second",
		quote(w.cell), n.value, thousands(n.value), n.mark, n.mark.other())
}

func (c *numericColumn) errMixed(a, b witness, remedy string) error {
	if a.row < b.row {
		a, b = b, a
	}
	return cellError(a.position, c.name, "%s is written differently from %s in row %d; %s", quote(a.cell), quote(b.cell), b.row, remedy)
}
