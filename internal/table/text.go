package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Separators that are not themselves the byte between two cells.
const (
	blanks    byte = ' ' // any run of spaces and tabs
	oneColumn byte = '\n'
)

// separators are the ways to split a line, in order of preference.
var separators = []byte{oneColumn, '\t', ';', ',', '|', blanks}

// readText reads a delimited or whitespace table.
func readText(r io.Reader, req Request, opt Options) (*Table, error) {
	charset := encoding.Nop
	if opt.Encoding != "" {
		var err error
		if charset, err = htmlindex.Get(opt.Encoding); err != nil {
			return nil, fmt.Errorf("Format.Encoding %q is not known; give a name such as utf-8, windows-1252, latin1, utf-16le, shift_jis or gbk", opt.Encoding)
		}
	}
	lines := scanLines(transform.NewReader(r, unicode.BOMOverride(charset.NewDecoder())))
	top, err := readTop(lines, func(line string) int { return len(line) })
	if err != nil {
		return nil, err
	}
	views := make([]view, len(separators))
	for k, separator := range separators {
		views[k] = view{separator, func(start int) records {
			return (&splitter{separator: separator, lines: replay(top[start:], nil), line: start}).next
		}}
	}
	l, err := findLayout(views, len(top), req, opt)
	if err != nil {
		return nil, err
	}
	all := splitter{separator: l.separator, lines: replay(top[l.start:], lines), line: l.start}
	return readRows(all.next, l, opt)
}

// scanLines yields the lines of r, and then io.EOF.
func scanLines(r io.Reader) func() (string, error) {
	scanner, line := bufio.NewScanner(r), 0
	scanner.Buffer(make([]byte, 1<<16), maxLine)
	scanner.Split(scanLine)
	return func() (string, error) {
		line++
		// After a failed read the scanner still yields its buffer, whose last line is cut.
		switch more, err := scanner.Scan(), scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return "", errLongLine(line)
		case err != nil || !more:
			return "", cmp.Or(err, io.EOF)
		}
		return scanner.Text(), nil
	}
}

// scanLine splits at LF, CRLF and the lone CR of old Macs.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	// Most files have only one of the two bytes. Searching in short stretches saves
	// scanning the whole buffer for the other, at every line.
	const stretch = 256
	for from := 0; from < len(data); from += stretch {
		part := data[from:min(from+stretch, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		cr := bytes.IndexByte(part, '\r')
		switch end := from + cr; {
		case cr < 0 && lf < 0:
		case cr < 0:
			return from + lf + 1, data[:from+lf], nil
		case end+1 < len(data) && data[end+1] == '\n':
			return end + 2, data[:end], nil
		case end+1 < len(data) || atEOF:
			return end + 1, data[:end], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func errLongLine(line int) error {
	return fmt.Errorf("line %d is longer than the limit of %d MiB for a row; check that this is a table, with one row to a line", line, maxLine>>20)
}

// A splitter cuts lines into cells. Package encoding/csv cannot serve: it has no
// runs of blanks, no padding after a quote and no bound on a cell.
type splitter struct {
	separator byte
	lines     func() (string, error)
	line      int // the number of the last line read
	// oneLine says that a quote which does not close on its line is plain text.
	oneLine bool
	rec     record // whose slices are used again for the next
	size    int    // bytes in the current record
}

func (s *splitter) next() (record, error) {
	line, err := s.lines()
	if err != nil {
		return record{}, err
	}
	s.line++
	rec := &s.rec
	*rec = record{line: s.line, cells: rec.cells[:0], kinds: rec.kinds[:0], lines: append(rec.lines[:0], line)}
	if start := s.skipPadding(line); isComment(start) {
		line = strings.TrimLeft(start, "#")
		rec.comment, rec.mark = true, start[:len(start)-len(line)]
		rec.spaced = len(s.skipPadding(line)) < len(line)
	}
	s.size = len(line)
	oneLine := s.oneLine || rec.comment // a comment is prose, in which a quote need not close
	for more := true; more; {
		cell, kind := "", typed
		if line = s.skipPadding(line); line != "" && line[0] == '"' && (!oneLine || strings.Contains(line[1:], `"`)) {
			kind = quoted
			if cell, line, more, err = s.quotedCell(line[1:], oneLine); err != nil {
				return record{}, err
			}
		} else {
			cell, line, more = s.plainCell(line)
		}
		rec.cells, rec.kinds = append(rec.cells, cell), append(rec.kinds, kind)
		if err := checkSize(len(rec.cells), len(cell)); err != nil {
			return record{}, fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
	return *rec, nil
}

func (s *splitter) skipPadding(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t' && s.separator != '\t') {
		line = line[1:]
	}
	return line
}

// plainCell cuts line at the first separator.
func (s *splitter) plainCell(line string) (cell, rest string, more bool) {
	if s.separator == blanks {
		if end := strings.IndexAny(line, " \t"); end >= 0 {
			rest = s.skipPadding(line[end:])
			return line[:end], rest, rest != ""
		}
	} else if end := strings.IndexByte(line, s.separator); end >= 0 {
		return line[:end], line[end+1:], true
	}
	return line, "", false
}

// quotedCell reads a cell whose opening quote came just before line. Unless oneLine is
// set, it reads further lines until the quote closes.
func (s *splitter) quotedCell(line string, oneLine bool) (cell, rest string, more bool, err error) {
	first := s.line
	var text strings.Builder
	for text.Len() <= maxCell {
		before, after, closed := strings.Cut(line, `"`)
		switch {
		case !closed && oneLine:
			return text.String() + line, "", false, nil
		case !closed:
			text.WriteString(before + "\n")
			if line, err = s.lines(); errors.Is(err, io.EOF) {
				return "", "", false, errOpenQuote(first)
			} else if err != nil {
				return "", "", false, err
			}
			s.line, s.rec.lines = s.line+1, append(s.rec.lines, line)
			if s.size += len(line); s.size > maxLine {
				return "", "", false, errLongLine(s.line)
			}
		case s.separator == blanks && strings.HasSuffix(before, `\`) && after != "": // as R's write.table escapes
			text.WriteString(before[:len(before)-1] + `"`)
			line = after
		case strings.HasPrefix(after, `"`):
			text.WriteString(line[:len(before)+1])
			line = after[1:]
		default:
			tail, rest, more := s.plainCell(after)
			if strings.TrimSpace(tail) == "" {
				return text.String() + before, rest, more, nil
			}
			if s.line > first {
				return "", "", false, errOpenQuote(first)
			}
			// The quotes were part of the text, as in: "Old" quarry.
			return `"` + text.String() + before + `"` + tail, rest, more, nil
		}
	}
	return "", "", false, fmt.Errorf("line %d: a quoted cell runs past the limit of %d MiB; close its quote, or shorten it", first, maxCell>>20)
}

const quoteRemedy = `if it is a ditto mark, write out the value that it stands for; otherwise close the quote on its own line, or remove it`

func errOpenQuote(line int) error {
	return fmt.Errorf(`line %d: a cell opens with a quote (") that is not closed; %s`, line, quoteRemedy)
}

// checkQuotes refuses a record in which stray quotes have paired up, as ditto marks do.
// That is valid CSV, but its "cell" has swallowed rows of data, or a separator.
func (l *layout) checkQuotes(rec record, missing missingCodes) error {
	width := l.header.width()
	if l.separator != 0 && len(rec.cells) < width {
		for place, cell := range rec.cells {
			if rec.kind(place) == quoted && cell != "" && cell[0] == l.separator && cell[len(cell)-1] == l.separator {
				return fmt.Errorf(`line %d: two lone quotes (") make one cell of several; %s`, rec.line, quoteRemedy)
			}
		}
	}
	if len(rec.lines) < 2 {
		return nil
	}
	alone := splitter{separator: l.separator, lines: replay(rec.lines, nil), oneLine: true}
	rows := 0        // lines that would be rows by themselves
	dittoed := false // the first line has a ditto mark
	for i := range rec.lines {
		row, err := alone.next()
		if err != nil {
			return err
		}
		ditto := slices.ContainsFunc(row.cells, isDitto)
		if dittoed = dittoed || i == 0 && ditto; i == 0 && !ditto && len(row.cells) < width {
			break
		}
		numbers, _ := l.columns.countNumbers(row.cells, missing)
		if (i == 0 || l.isRow(row, missing)) && (numbers > 0 || ditto) || dittoed && numbers > 0 {
			rows++
		}
		if rows > 1 {
			return fmt.Errorf(`line %d: a quote (") opens here and closes in line %d, which joins %d lines of data into one row; %s`,
				rec.line, rec.line+len(rec.lines)-1, len(rec.lines), quoteRemedy)
		}
	}
	return nil
}

// checkSize refuses a cell that is too far to the right or too long.
func checkSize(column, size int) error {
	switch {
	case column > maxColumns:
		return fmt.Errorf("there are more columns than the limit of %d; keep only those that you need, with one observation to a row", maxColumns)
	case size > maxCell:
		return fmt.Errorf("the cell in column %d is longer than the limit of %d MiB; shorten or remove it", column, maxCell>>20)
	}
	return nil
}
