package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook is an open xlsx file. Excelize gives the cells' values. Their types, formulas
// and merges, which its row iterator omits, are read from the archive.
type workbook struct {
	*excelize.File
	archive *zip.Reader
}

// readWorkbook reads the chosen worksheet, or else the first that has the columns.
func readWorkbook(data []byte, req Request, opt Options) (t *Table, err error) {
	defer recoverDamage("xlsx", &err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged("xlsx", err)
	}
	if err := checkArchive(archive); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		RawCellValue: true, UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: streamedSize,
	})
	if book != nil {
		defer func() { _ = book.Close() }() // removes temporary files
	}
	if err != nil {
		return nil, damaged("xlsx", err)
	}
	return searchSheets(workbook{book, archive}, req, opt)
}

func searchSheets(book workbook, req Request, opt Options) (*Table, error) {
	all := book.GetSheetList()
	names, err := chooseSheets(book, all, opt.Sheet)
	if err != nil {
		return nil, err
	}
	var failure error
	longest := -1
	for _, name := range names {
		t, rows, err := readSheet(book, name, req, opt)
		if err == nil {
			var notes remarks
			notes.add(len(all) > 1 && opt.Sheet == "", "read sheet %s, the first of %d that has the columns; --sheet picks another", quote(name), len(all))
			t.Notes = append(notes, t.Notes...)
			return t, nil
		}
		if rows < 0 || rows > longest { // the longest sheet is the likeliest to have been meant
			failure, longest = fmt.Errorf("sheet %s: %w", quote(name), err), rows
		}
		if rows < 0 {
			break
		}
	}
	if len(all) > 1 {
		failure = fmt.Errorf("%w; the sheets, for Format.Sheet, are %s", failure, quoteAll(all))
	}
	return nil, failure
}

// chooseSheets returns the sheets to try.
func chooseSheets(book workbook, all []string, wanted string) ([]string, error) {
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		if wanted != "" {
			return foldedName(name) != foldedName(wanted)
		}
		visible, err := book.GetSheetVisible(name)
		return err != nil || !visible
	})
	switch {
	case len(all) == 0:
		return nil, damaged("xlsx", "it has no sheets")
	case len(names) == 0 && wanted == "":
		return nil, fmt.Errorf("no sheet is visible; give Format.Sheet with one of: %s", quoteAll(all))
	case len(names) == 0:
		return nil, fmt.Errorf("there is no sheet %s; give Format.Sheet with one of: %s", quote(wanted), quoteAll(all))
	}
	return names, nil
}

// readSheet reads one worksheet. If that fails because it lacks the columns, rows is
// the number of rows in which they were sought; otherwise it is -1.
func readSheet(book workbook, name string, req Request, opt Options) (t *Table, rows int, err error) {
	stream, err := book.Rows(name)
	if err != nil {
		return nil, 0, damaged("xlsx", err)
	}
	defer func() { _ = stream.Close() }() // only read
	survey, err := surveySheet(book, name)
	if err != nil {
		return nil, -1, err
	}
	next := sheetRecords(stream, survey)
	top, err := readTop(next, func(r record) int { return len(strings.Join(r.cells, ",")) })
	if err != nil {
		return nil, -1, err
	}
	l, err := findLayout([]view{{from: func(start int) records { return replay(top[start:], nil) }}}, len(top), req, opt)
	if err != nil {
		// A sheet with numbers under some of the names is the one that was meant, so the
		// search ends here. A later sheet that happened to have them all would be the wrong data.
		if l != nil && countHeld(l.header.cells, req) > 0 && slices.ContainsFunc(l.sample, record.hasNumber) {
			return nil, -1, err
		}
		return nil, len(top), err
	}
	t, err = readRows(replay(top[l.start:], next), l, opt)
	return t, -1, err
}

// sheetRecords yields the rows of a worksheet.
func sheetRecords(stream *excelize.Rows, survey *sheetSurvey) records {
	line := 0
	return func() (record, error) {
		if !stream.Next() {
			if err := stream.Error(); err != nil {
				return record{}, damaged("xlsx", err)
			}
			return record{}, io.EOF
		}
		line++
		cells, err := stream.Columns()
		if err != nil {
			return record{}, damaged("xlsx", err)
		}
		for i, cell := range cells {
			if err := checkSize(i+1, len(cell)); err != nil {
				return record{}, fmt.Errorf("line %d: %w", line, err)
			}
		}
		return survey.record(cells, line), nil
	}
}
