// Package table reads the columns that an analysis uses from text tables, Excel
// workbooks and Parquet files, and writes CSV that is safe to open in a spreadsheet.
package table

// Limits on input. Each is far above real use, and keeps a mistaken or damaged
// file from exhausting memory.
const (
	MaxRows    = 10_000_000 // rows below the header
	MaxColumns = 20_000     // columns in a file
	MaxNumbers = 50_000_000 // rows times used numeric columns
	MaxGroups  = 100_000    // distinct labels in a group column

	maxCell     = 1 << 20   // bytes in a cell
	maxLine     = 8 << 20   // bytes in a row of text
	maxTags     = 256 << 20 // bytes held for distinct labels
	maxUnpacked = 2 << 30   // bytes of text, or of a workbook or Parquet columns once unpacked
	maxHeld     = 256 << 20 // bytes that must be held in memory at once
)

// Options say how a file is read. The zero value suits most files.
type Options struct {
	// Sheet is the worksheet of a workbook. The default is the first that is visible.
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

// A Tag is a text column that may hold missing values, which it keeps as written.
type Tag struct {
	Factor
	// Absent says of each level whether it is a code for a missing value.
	Absent []bool
}

// Missing counts the rows that lack a value in one column.
type Missing struct {
	Column string
	Rows   int
}
