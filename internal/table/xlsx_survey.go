package table

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// A content is what a worksheet says that a cell holds. Its raw value does not tell:
// TRUE, a date and a time of day are all stored as numbers.
type content uint8

const (
	asText content = iota
	asNumber
	asLogical
	asDate
	asTime
	asDegrees // a time whose format shows hours as degrees, which is how sheets keep 53°19'06"
	asNothing // a formula without a stored value
	// asZeroFormula is a formula with the value 0, which some writers store for every formula.
	asZeroFormula
)

// A sheetSurvey holds what excelize's row iterator does not tell about a worksheet. It
// takes a pass of its own, since merged cells are listed after the rows. That pass also
// finds broken XML, at which the iterator would simply stop.
type sheetSurvey struct {
	book   workbook
	rows   []surveyedRow // by line, from 1
	merges []mergedCell  // by falling top line, so that the next is last
	open   []mergedCell  // those that reach the current line
	// formats caches the content that each style gives a number.
	formats map[int]content
	// computed says that a formula's stored 0 is a real result.
	computed bool
	from1904 bool
}

type surveyedRow struct {
	contents          []content
	hidden, aggregate bool
}

// A mergedCell covers several lines of one column, counted from 0.
type mergedCell struct {
	top, bottom, column int
	text                string
}

// The elements of a worksheet that the survey reads.
type (
	sheetRow struct {
		Line   int         `xml:"r,attr"`
		Hidden bool        `xml:"hidden,attr"`
		Cells  []sheetCell `xml:"c"`
	}
	sheetCell struct {
		Name    string  `xml:"r,attr"`
		Type    string  `xml:"t,attr"`
		Style   int     `xml:"s,attr"`
		Formula *string `xml:"f"`
		Value   string  `xml:"v"`
	}
	sheetMerge struct {
		Range string `xml:"ref,attr"`
	}
)

func surveySheet(book workbook, name string) (*sheetSurvey, error) {
	part, err := sheetPart(book.archive, name)
	if err != nil {
		return nil, err
	}
	s := &sheetSurvey{book: book, rows: make([]surveyedRow, 1), formats: map[int]content{}}
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil {
		s.from1904 = *props.Date1904
	}
	// A writer that cannot calculate asks the spreadsheet to do so on opening.
	calculation, err := book.GetCalcProps()
	s.computed = err != nil || calculation.FullCalcOnLoad == nil || !*calculation.FullCalcOnLoad
	err = scanPart(book.archive, part, s.scan)
	slices.SortFunc(s.merges, func(a, b mergedCell) int { return b.top - a.top })
	return s, err
}

func (s *sheetSurvey) scan(decoder *xml.Decoder) error {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "row":
			var row sheetRow
			if err = decoder.DecodeElement(&row, &element); err == nil {
				err = s.addRow(row)
			}
		case "mergeCell":
			var merge sheetMerge
			if err = decoder.DecodeElement(&merge, &element); err == nil {
				s.addMerge(merge.Range)
			}
		case "drawing", "extLst", "controls", "oleObjects", "AlternateContent": // these hold row elements of their own
			err = decoder.Skip()
		}
		if err != nil {
			return err
		}
	}
}

// aggregatePattern matches a formula that sums up a range, and captures its column.
var aggregatePattern = regexp.MustCompile(`\b(?:SUM|SUBTOTAL|AVERAGE|MEDIAN|STDEV|VAR|MIN|MAX|COUNT)[A-Z.]*\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)`)

func (s *sheetSurvey) addRow(row sheetRow) error {
	if row.Line == 0 {
		row.Line = len(s.rows)
	}
	if row.Line < len(s.rows) || row.Line > excelize.TotalRows {
		return errors.New("its rows are out of order")
	}
	surveyed, column := surveyedRow{hidden: row.Hidden}, 0
	for _, cell := range row.Cells {
		if column++; cell.Name != "" {
			var err error
			if column, _, err = excelize.CellNameToCoordinates(cell.Name); err != nil {
				return err
			}
		}
		if c := s.contentOf(cell); c != asText {
			surveyed.contents = extend(surveyed.contents, column)
			surveyed.contents[column-1] = c
		}
		if cell.Formula != nil {
			m := aggregatePattern.FindStringSubmatch(*cell.Formula)
			surveyed.aggregate = surveyed.aggregate || m != nil && m[1] == m[2] && m[1] == strings.TrimRight(cell.Name, "0123456789")
		}
	}
	s.rows = append(extend(s.rows, row.Line), surveyed)
	return nil
}

// extend pads a slice with zeros to at least n elements.
func extend[T any](s []T, n int) []T { return append(s, make([]T, max(n-len(s), 0))...) }

func (s *sheetSurvey) contentOf(cell sheetCell) content {
	numeric := cell.Type == "" || cell.Type == "n"
	switch {
	case cell.Formula == nil:
	case cell.Value == "" && numeric:
		return asNothing
	case cell.Value == "0" && numeric && !s.computed:
		return asZeroFormula
	default:
		s.computed = true
	}
	switch {
	case cell.Type == "b":
		return asLogical
	case !numeric || cell.Value == "":
		return asText
	}
	c, known := s.formats[cell.Style]
	if !known {
		c = asNumber
		if style, err := s.book.GetStyle(cell.Style); err == nil {
			c = contentOfFormat(style)
		}
		s.formats[cell.Style] = c
	}
	return c
}

// contentOfFormat returns what a number format makes of a number.
func contentOfFormat(style *excelize.Style) content {
	if style.CustomNumFmt == nil {
		// The built-in formats of ECMA-376, part 1, section 18.8.30.
		switch id := style.NumFmt; {
		case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47, id == 55, id == 56:
			return asTime
		case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
			return asDate
		}
		return asNumber
	}
	var letters string
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(*style.CustomNumFmt) {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes {
				letters += strings.ToLower(token.TValue)
			}
		}
	}
	switch {
	case letters == "":
		return asNumber
	case strings.ContainsAny(letters, "dy") || !strings.ContainsAny(letters, "hs"):
		return asDate
	case strings.ContainsAny(*style.CustomNumFmt, "°º"):
		return asDegrees
	}
	return asTime
}

func (s *sheetSurvey) addMerge(cells string) {
	first, last, _ := strings.Cut(cells, ":")
	column, top, err := excelize.CellNameToCoordinates(first)
	if _, bottom, lastErr := excelize.CellNameToCoordinates(last); err == nil && lastErr == nil && bottom > top {
		s.merges = append(s.merges, mergedCell{top: top, bottom: bottom, column: column - 1})
	}
}

// record makes a row from its raw values. It must be given every line, in order.
func (s *sheetSurvey) record(cells []string, line int) record {
	var row surveyedRow
	if line < len(s.rows) {
		row = s.rows[line]
	}
	rec := record{cells: extend(cells, len(row.contents)), line: line, hidden: row.hidden, aggregate: row.aggregate}
	rec.kinds = make([]cellKind, len(rec.cells))
	for place, c := range row.contents {
		rec.cells[place], rec.kinds[place] = s.show(rec.cells[place], c)
	}
	s.open = slices.DeleteFunc(s.open, func(m mergedCell) bool { return m.bottom < line })
	for _, m := range s.open {
		rec.cells, rec.kinds = extend(rec.cells, m.column+1), extend(rec.kinds, m.column+1)
		rec.cells[m.column], rec.kinds[m.column] = m.text, merged
	}
	for n := len(s.merges); n > 0 && s.merges[n-1].top <= line; n-- {
		m := s.merges[n-1]
		m.text = cellAt(rec.cells, m.column)
		s.open, s.merges = append(s.open, m), s.merges[:n-1]
	}
	rec.comment = len(rec.cells) == 1 && isComment(rec.cells[0])
	return rec
}

// show writes a raw value as a CSV export would.
func (s *sheetSurvey) show(raw string, c content) (string, cellKind) {
	// Durations are shorter than this many days, and dates later.
	const firstDate = 366
	days, err := strconv.ParseFloat(raw, 64)
	switch {
	case c == asNothing || c == asZeroFormula && !s.computed:
		return "", uncomputed
	case c == asText || err != nil:
		return raw, typed
	case c == asLogical:
		return strings.ToUpper(strconv.FormatBool(days != 0)), typed
	case c == asNumber || c == asZeroFormula:
		return raw, stored
	}
	sinceMidnight := time.Duration(days * float64(24*time.Hour)).Round(time.Millisecond)
	switch date, err := excelize.ExcelDateToTime(days, s.from1904); {
	case c == asDegrees:
		return strings.Replace(strings.Replace(clockText(sinceMidnight), ":", "°", 1), ":", "'", 1), typed
	case err != nil, days < 1, c == asTime && days < firstDate:
		return clockText(sinceMidnight), typed
	case c == asTime:
		return date.Round(time.Second).Format(time.TimeOnly), typed
	default:
		return strings.TrimSuffix(date.Round(time.Second).Format(time.DateTime), " 00:00:00"), typed
	}
}
