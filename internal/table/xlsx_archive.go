package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	// Worksheets and shared strings above this size are streamed from temporary files.
	streamedSize = 16 << 20
	// maxPart bounds the other XML parts, such as styles, which are parsed whole.
	maxPart = 32 << 20

	sharedStrings = "xl/sharedstrings.xml"
)

// checkArchive enforces the limits before the workbook is parsed. Package zip fails
// a part that is longer than its directory says, so the stated sizes can be trusted.
func checkArchive(archive *zip.Reader) error {
	if !slices.ContainsFunc(archive.File, isWorkbookPart) {
		return errors.New("this zip archive is not an xlsx workbook; unzip it, or save the table as .xlsx or CSV")
	}
	var total, held uint64
	for _, part := range archive.File {
		name, size := strings.ToLower(part.Name), min(part.UncompressedSize64, maxUnpacked+1)
		if total += size; total > maxUnpacked {
			return errUnpacked
		}
		if size > streamedSize && (strings.HasPrefix(name, "xl/worksheets/sheet") || name == sharedStrings) {
			continue
		}
		if held += size; held > 2*maxHeld || size > maxPart && strings.HasSuffix(name, ".xml") {
			return fmt.Errorf("the workbook's styles, pictures and small sheets unpack to more than the limit of %d MiB, or %d MiB for one part; save the table as CSV",
				2*maxHeld>>20, maxPart>>20)
		}
	}
	for _, part := range archive.File {
		if strings.HasSuffix(strings.ToLower(part.Name), ".xml") {
			if err := checkPart(part); err != nil {
				return err
			}
		}
		// Excelize ignores faults in a part that it streams. Worksheets are checked as they are read.
		if part.UncompressedSize64 > streamedSize && strings.EqualFold(part.Name, sharedStrings) {
			if err := decodePart(archive, part.Name, &struct{}{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkPart refuses XML with a text so long that parsing it would exhaust memory.
func checkPart(part *zip.File) error {
	r, err := part.Open()
	if err != nil {
		return damaged("xlsx", err)
	}
	defer func() { _ = r.Close() }() // only read
	buffer := make([]byte, 1<<15)
	for run := 0; run <= maxLine; {
		n, err := r.Read(buffer)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged("xlsx", err)
		}
		if run += n; bytes.IndexByte(buffer[:n], '<') >= 0 {
			run = 0
		}
	}
	return fmt.Errorf("a cell in %s is longer than the limit of %d MiB; shorten or remove it", quote(part.Name), maxCell>>20)
}

// scanPart hands a decoder of one XML part of a workbook to scan.
func scanPart(archive *zip.Reader, name string, scan func(*xml.Decoder) error) error {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) })
	if i < 0 {
		return damaged("xlsx", "it lacks "+quote(name))
	}
	r, err := archive.File[i].Open()
	if err != nil {
		return damaged("xlsx", err)
	}
	defer func() { _ = r.Close() }() // only read
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = charset.NewReaderLabel
	if err := scan(decoder); err != nil {
		return damaged("xlsx", err)
	}
	return nil
}

func decodePart(archive *zip.Reader, name string, into any) error {
	return scanPart(archive, name, func(d *xml.Decoder) error { return d.Decode(into) })
}

// sheetPart returns the name of the part that holds a worksheet.
func sheetPart(archive *zip.Reader, sheet string) (string, error) {
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			Link string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	name := strings.ReplaceAll(archive.File[slices.IndexFunc(archive.File, isWorkbookPart)].Name, `\`, "/")
	folder, file := path.Split(name)
	if err := cmp.Or(decodePart(archive, name, &book), decodePart(archive, folder+"_rels/"+file+".rels", &links)); err != nil {
		return "", err
	}
	for _, s := range book.Sheets {
		for _, link := range links.All {
			if target := strings.ReplaceAll(link.Target, `\`, "/"); s.Name == sheet && link.ID == s.Link {
				if !path.IsAbs(target) {
					target = path.Join(folder, target)
				}
				return strings.TrimPrefix(target, "/"), nil
			}
		}
	}
	return "", damaged("xlsx", "it lacks the sheet "+quote(sheet))
}

func isWorkbookPart(f *zip.File) bool { return strings.HasSuffix(f.Name, "workbook.xml") }
