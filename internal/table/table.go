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

// Options say how a table is read. The zero value suits most.
type Options struct {
	// Sheet is the worksheet of a workbook. The default is the first that has the columns.
	Sheet string
	// Encoding names the encoding of text without a byte-order mark. The default is UTF-8.
	Encoding string
	// Decimal is the decimal mark, "." or ",". When it is empty each column must
	// show its own mark, and an ambiguous one is an error.
	Decimal string
	// NoHeader says that the first row is data. The columns are then named 1, 2 and so on.
	NoHeader bool
	// NA lists codes for a missing value, beyond the empty cell, NA, NaN and n/a.
	NA []string
	// Keep lists what is real though it looks otherwise: a number such as -999, a label
	// such as NA or Total, or "#" for rows that start as comments do.
	Keep []string
	// CompleteRows skips every row that has a missing value, even if that is most of them.
	CompleteRows bool
}

// A Request names the columns to read. A missing value in Numbers, Given, Count or Texts
// skips the row.
type Request struct {
	// Numbers may name a run of columns as first:last.
	Numbers []string
	// Incomplete allows limits in Numbers, and keeps a row unless all of those are missing.
	Incomplete bool
	// Given names covariates in the same way. GivenAlone allows a file that has none of the Numbers.
	Given      []string
	GivenAlone bool
	// Count is one more numeric column, or empty.
	Count string
	Texts []string
	// Tags are text columns that are only carried along.
	Tags []string
	// Optional allows a file to lack columns of Texts and Tags. The Table then has an empty
	// name and an empty Factor for each of Texts that is absent, and leaves out such Tags.
	Optional bool
	// Again says that the file may be one of our own outputs. If it has both x and data_x,
	// the name x then means data_x, which is what Apart calls the user's column.
	Again bool
	// Known lists labels that are real whatever they look like: the groups of a fit.
	Known []string
}

// A Table holds the requested columns of the rows of a file that were kept.
type Table struct {
	// Name is the file's name, for messages.
	Name string
	// NumberNames, TextNames and TagNames are the columns as the header spells them.
	NumberNames, TextNames, TagNames []string
	// Numbers, Texts and Tags follow the order of the Request. Its own Numbers come first, and are NaN
	// where they are missing. Then come so many Given covariates, and then any count.
	Numbers [][]float64
	Given   int
	Texts   []Factor
	Tags    []Tag
	// Bounds holds, by place among the Numbers, that of each cell in the columns that have limits.
	Bounds map[int][]Bound
	// Notations holds, by name, the numeric columns that are more than bare numbers.
	Notations map[string]Notation
	// Kept lists the numbers of Options.Keep.
	Kept []float64
	// Row is the 1-based data row of each kept row.
	Row []int32
	// Skipped counts the rows left out for a missing value, and Missing says where.
	Skipped int
	Missing []Missing
	// Warnings say which other rows were left out, and which hidden ones were used.
	Warnings []string
	// Notes say in words what else was passed over.
	Notes []string
}

// A Notation holds what a column's cells show beyond their values.
type Notation struct {
	// Unit is the one that its cells have, or empty. Angles and times of day get Degrees,
	// Radians, Gradians or Hours, however those were spelt.
	Unit string
	// Caption is its cell in a row of units below the header.
	Caption string
	// Clock says that it holds times such as 14:30.
	Clock bool
	// Step is the spacing of the points of the compass, if it holds only those.
	Step float64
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
	// Label is a code in a column of labels that could also be a name, such as NA.
	Label string
}

// Filter keeps, in place, the elements of a column whose rows stay.
func Filter[T any](column []T, stays []bool) []T {
	kept := column[:0]
	for i, x := range column {
		if stays[i] {
			kept = append(kept, x)
		}
	}
	return kept
}

// DropUnused returns the levels that occur, in order of first appearance, and
// renumbers the codes to match. Negative codes stay.
func DropUnused(levels []string, codes []int32) []string {
	var used []string
	number := make([]int32, len(levels)) // the new code plus 1
	for i, code := range codes {
		if code < 0 {
			continue
		}
		if number[code] == 0 {
			used = append(used, levels[code])
			number[code] = int32(len(used))
		}
		codes[i] = number[code] - 1
	}
	return used
}
