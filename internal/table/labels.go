package table

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A factorColumn collects the labels of groups.
type factorColumn struct {
	index   map[string]int32
	levels  []string
	codes   blocks[int32]
	pending int32 // of the current row
}

// A tagColumn collects text that is only carried along.
type tagColumn struct {
	text   blocks[string]
	absent blocks[bool]
	// Of the current row.
	pendingText   string
	pendingAbsent bool
}

// readLabels interprets the text columns of a row, whose numbers have been read.
func (b *builder) readLabels(rec record, at position) error {
	for _, place := range b.columns.texts {
		switch cell := rec.text(place); {
		case place < 0:
		case rec.kind(place) == uncomputed:
			return errUncomputed(at, b.columns.names[place])
		case b.missing.inText(cell, rec.kind(place)):
			b.lacking = append(b.lacking, place)
			if i := slices.Index(usualCodes, cell); i >= 0 && !slices.Contains(b.missing.texts, cell) {
				b.gaps[place].Label = usualCodes[i]
			}
		}
	}
	if len(b.lacking) > 0 {
		return nil
	}
	for k, place := range b.columns.tags {
		label, err := b.label(rec, place, at)
		if err != nil {
			return err
		}
		b.tags[k].pendingText, b.tags[k].pendingAbsent = label, b.missing.inText(label, rec.kind(place)) || rec.kind(place) != verbatim && isErrorValue(label)
	}
	for k, place := range b.columns.texts {
		if place >= 0 {
			if err := b.readGroup(&b.factors[k], rec, place, at); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) readGroup(f *factorColumn, rec record, place int, at position) error {
	cell, name := rec.text(place), b.columns.names[place]
	// Most cells are spelt exactly as a known label, and need no normalising.
	var seen bool
	label, exact := cell, rec.kind(place) == verbatim
	if f.pending, seen = f.index[cell]; !exact && (!seen || cell[0] == '\'') {
		label = groupLabel(cell)
		f.pending, seen = f.index[label]
	}
	switch {
	case seen:
		return nil
	case len(f.levels) == MaxGroups:
		return cellError(at, name, "there are more groups than the limit of %d; for a column that names the rows, use Options.ID", MaxGroups)
	case !exact && isErrorValue(cell) && !b.missing.keeps(cell):
		return cellError(at, name, "%s %s", quote(cell), errorValueProblem)
	}
	if _, err := b.label(rec, place, at); err != nil {
		return err
	}
	label = strings.Clone(label)
	f.pending = int32(len(f.levels))
	f.index[label], f.levels = f.pending, append(f.levels, label)
	return nil
}

// label returns a copy of a cell of text, which does not keep its line in memory.
func (b *builder) label(rec record, place int, at position) (string, error) {
	cell, name := rec.text(place), b.columns.names[place]
	switch b.labelBytes += len(cell); {
	case rec.kind(place) == uncomputed:
		return "", errUncomputed(at, name)
	// With an encoding given, bad bytes have become U+FFFD.
	case !utf8.ValidString(cell) || b.opt.Encoding != "" && strings.ContainsRune(cell, utf8.RuneError):
		return "", cellError(at, name, "%s is not valid text as it was read; %s", quote(cell), encodingRemedy)
	case b.labelBytes > maxLabels:
		return "", cellError(at, name, "the labels so far pass the limit of %d MiB; use shorter ones", maxLabels>>20)
	case rec.kind(place) == verbatim:
		return cell, nil
	case isDitto(cell) && !b.missing.keeps(cell):
		return "", cellError(at, name, "%s %s", quote(cell), dittoProblem)
	}
	return strings.Clone(exactName(cell)), nil
}

// addLabels keeps the current row's groups and tags.
func (b *builder) addLabels() {
	for k, place := range b.columns.texts {
		if f := &b.factors[k]; place >= 0 {
			f.codes.add(f.pending)
		}
	}
	for k := range b.tags {
		tag := &b.tags[k]
		tag.text.add(tag.pendingText)
		tag.absent.add(tag.pendingAbsent)
	}
}
