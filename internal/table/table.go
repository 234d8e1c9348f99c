// Package table reads the columns that an analysis uses from text tables, Excel
// workbooks and Parquet files, and writes CSV that is safe to open in a spreadsheet.
package table

// Limits on input. Each is far above real use, and keeps a mistaken or damaged
// file from exhausting memory.
const (
	MaxRows   = 10_000_000 // rows below the header
	MaxGroups = 100_000    // distinct labels in a group column

	maxColumns  = 20_000     // columns in a file
	maxNumbers  = 25_000_000 // rows times used numeric columns
	maxCell     = 1 << 20    // bytes in a cell
	maxLine     = 8 << 20    // bytes in a row of text
	maxLabels   = 128 << 20  // bytes in all the labels that are kept
	maxUnpacked = 1 << 30    // bytes of a gzip file, a workbook or Parquet columns, unpacked
	maxHeld     = 128 << 20  // bytes of a file that must be in memory at once
)

// Options say how a file is read. The zero value suits most files.
type Options struct {
	// Sheet is the worksheet of a workbook. The default is the first that has the columns.
	Sheet string
	// Encoding names the encoding of text without a byte-order mark. The default is UTF-8.
	Encoding string
	// NA lists codes for a missing value, beyond the empty cell, NA, NaN and n/a.
	NA []string
	// Decimal is the decimal mark, "." or ",", which the flag --decimal sets. When it
	// is empty each column must show its own mark, and an ambiguous one is an error.
	Decimal string
}

// A Request names the columns to read.
type Request struct {
	// Numbers and Texts are the columns in which a missing value skips the row.
	Numbers, Texts []string
	// Tags are text columns that are only carried along, and never skip a row.
	Tags []string
	// TextsOptional allows a file to lack columns of Texts. The Table then has an
	// empty name and an empty Factor for each that is absent.
	TextsOptional bool
}

// A Table holds the requested columns of the complete rows of a file.
type Table struct {
	// Name is the file's name, for messages.
	Name string
	// NumberNames, TextNames and TagNames are the columns as the header spells them.
	NumberNames, TextNames, TagNames []string
	// Numbers, Texts and Tags follow the order of the Request.
	Numbers [][]float64
	Texts   []Factor
	Tags    []Tag
	// Row is the 1-based data row of each kept row.
	Row []int32
	// Skipped counts the rows left out for a missing value, and Missing says where.
	Skipped int
	Missing []Missing
	// Notes say in words what else was passed over.
	Notes []string
}

// A Factor is a text column. Its levels are trimmed, in Unicode normal form C, and
// in order of first appearance.
type Factor struct {
	Levels []string
	Codes  []int32
}

// A Tag is a text column that may hold missing values.
type Tag struct {
	// Text is each row's cell, trimmed and in Unicode normal form C.
	Text []string
	// Absent says of each row whether its text is a code for a missing value.
	Absent []bool
}

// Missing counts the rows that lack a value in one column.
type Missing struct {
	Column string
	Rows   int
}
