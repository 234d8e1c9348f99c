package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

const clean = "site,dip,n\nÉze,12.5,1\nb,40,2\nÉze,7.25,3\n"

var siteDip = Request{Numbers: []string{"dip"}, Texts: []string{"site"}}

func readString(text string, req Request, opt Options) (*Table, error) {
	return Read(strings.NewReader(text), "in.csv", req, opt)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func gzipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	must(z.Write([]byte(text)))
	must(0, z.Close())
	return b.String()
}

// checkClean fails unless a table has the content of the file clean.
func checkClean(t *testing.T, got *Table, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Numbers[0], []float64{12.5, 40, 7.25}) || !slices.Equal(got.Row, []int32{1, 2, 3}) || got.Skipped != 0 ||
		!reflect.DeepEqual(got.Texts[0], Factor{[]string{"Éze", "b"}, []int32{0, 1, 0}}) {
		t.Fatalf("got %+v", got)
	}
}

// checkError fails unless err is an *input.Error that holds every fragment.
// checkError looks for fragments in the error as the command words it.
func checkError(t *testing.T, err error, fragments ...string) {
	t.Helper()
	if _, ok := errors.AsType[*input.Error](err); !ok {
		t.Fatalf("got %v, want an *input.Error with %q", err, fragments)
	}
	if strings.Contains(err.Error(), " --") {
		t.Errorf("%q names a flag", err)
	}
	for _, fragment := range fragments {
		if !strings.Contains(input.AsFlags(err.Error()), fragment) {
			t.Errorf("%q lacks %q", err, fragment)
		}
	}
}

var forms = map[string]struct{ text, note string }{
	"plain":             {clean, ""},
	"CRLF":              {strings.ReplaceAll(clean, "\n", "\r\n"), ""},
	"CR":                {strings.ReplaceAll(clean, "\n", "\r"), ""},
	"no last line end":  {strings.TrimSpace(clean), ""},
	"tabs":              {strings.ReplaceAll(clean, ",", "\t"), ""},
	"bars":              {strings.ReplaceAll(clean, ",", "|"), ""},
	"spaces":            {strings.ReplaceAll(clean, ",", "   "), ""},
	"aligned with tabs": {"site\tdip\t\tn\nÉze\t\t\t12.5\t1\nb\t\t\t40\t2\nÉze\t\t\t7.25\t3\n", ""},
	"padded":            {strings.ReplaceAll(clean, ",", " , "), ""},
	"decimal commas":    {strings.NewReplacer(",", ";", ".", ",").Replace(clean), ""},
	"quoted commas":     {"site,dip\nÉze,\"12,5\"\nb,\"40\" \nÉze, \"7,25\"\n", ""},
	"trailing":          {strings.ReplaceAll(clean, "\n", ",,\n"), ""},
	"trailing in rows":  {"site,dip\nÉze,12.5,\nb,40,\nÉze,7.25,\n", ""},
	"BOM":               {"\ufeff" + clean, ""},
	"UTF-16":            {must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)), ""},
	"gzip":              {gzipped(clean), ""},
	"titles":            {"The dip by site\n\"unclosed\nsite,dip,Sheet 4\n\n" + clean, "3 title rows"},
	"Excel's hint":      {"sep=,\n" + clean, "1 title row"},
	"comments":          {"# site dip\n" + strings.Replace(clean, "b,", "# it's 5\" wide, \"about\nb,", 1), "1 comment line"},
	"commented row":     {clean + "#c,9,4\n", "1 row of data that # turns into a comment, first at line 5"},
	"commented header":  {"# Dips\n# site dip\nÉze 12.5\nb 40\nÉze 7.25\n", "1 title row"},
	"units":             {strings.Replace(clean, "\n", "\n,(°),\n", 1), "units"},
	"unknown units":     {strings.Replace(clean, "\n", "\nname,gon,items\n", 1), "units"},
	"empty rows":        {strings.ReplaceAll(clean, "\n", "\n,,\n  \n"), "8 empty rows"},
	"totals":            {clean + "Total,59.75,6\nMean,19.9,2\n", "2 rows of totals"},
	"short row":         {strings.Replace(clean, "40,2", "40", 1), "first at line 3"},
	"R table":           {"\"site\" \"dip\"\n\"1\" \"Éze\" 12.5\n\"2\" \"b\" 40\n\"5\" \"Éze\" 7.25\n", "its name"},
	"R csv":             {"\"\",\"site\",\"dip\"\n\"1\",\"Éze\",12.5\n\"2\",\"b\",40\n\"3\",\"Éze\",7.25\n", ""},
	"degree signs":      {"site,dip\nÉze,12.5°\nb,40 º\nÉze,７.２５\n", ""},
	"header's case":     {strings.Replace(clean, "site,dip", " Site ,DIP\u00a0", 1), ""},
	"labels":            {strings.Replace(clean, "Éze", " E\u0301ze\u00a0", 1), ""},
	"break in a cell":   {"site,dip,\"two\nlines\"\nÉze,12.5,\"a\n# \"\"b\"\"\"\nb,40,\"Old\" pit\nÉze,7.25,\n", ""},
	"bad unused bytes":  {strings.Replace(clean, ",2\n", ",\xe9\n", 1), ""},
}

func TestEveryFormGivesTheCleanResult(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			got, err := Read(iotest.OneByteReader(strings.NewReader(form.text)), "in.csv", siteDip, Options{})
			checkClean(t, got, err)
			if notes := strings.Join(slices.Concat(got.Warnings, got.Notes), "\n"); !strings.Contains(notes, form.note) || form.note == "" && notes != "" {
				t.Errorf("notes are %q, want %q", notes, form.note)
			}
		})
	}
}

func TestEncoding(t *testing.T) {
	latin := must(charmap.Windows1252.NewEncoder().String(clean))
	got, err := readString(latin, siteDip, Options{Encoding: "windows-1252"})
	checkClean(t, got, err)
	_, err = readString(latin, siteDip, Options{})
	checkError(t, err, "row 1", "--encoding")
	_, err = readString(latin, siteDip, Options{Encoding: "utf-8"})
	checkError(t, err, "row 1", "--encoding")
	_, err = readString(must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(clean)), siteDip, Options{})
	checkError(t, err, "--encoding")
	_, err = readString(clean, siteDip, Options{Encoding: "klingon"})
	checkError(t, err, "klingon")
}

var faults = map[string][]string{
	"":                                        {"in.csv", "empty"},
	"site,dipp\na,1\n":                        {`no column "dip"`, `nearest is "dipp"`, `"site", "dipp"`},
	"Dip by site\nplace;angle\na;1\nb;2\n":    {`"place", "angle"`},
	"# site dip\nplace angle\na 1\nb 2\n":     {`"place", "angle"`},
	"site,dip\na,2026-05-12 10:30\n":          {"is a date"},
	"a,1\nb,2\n":                              {"no header"},
	"site,Dip,DIP\na,1,2\n":                   {"column 2", "column 3", "exactly"},
	"site,dip,dip\na,1,2\n":                   {"rename"},
	"site,dip\na,1\n\nb,61S\n":                {"row 2 (line 4)", `"dip"`, `"61S"`},
	"site,dip\na,steep\nb,2\n":                {"row 1", `"steep"`},
	"site,dip\nNA,oops\nb,2\n":                {`"oops"`},
	"dip,site\n1,a\n#DIV/0!,b\n":              {"#DIV/0!"},
	"site,dip\na,1\nb,-Inf\n":                 {"finite"},
	"site,dip\na,1\nb,0x10\n":                 {"0x10"},
	"site,dip\na,1\nb,1e999\n":                {"1e999"},
	"site,dip\na,1\nsite,dip\nb,2\n":          {"repeated"},
	"site,dip\na,12,5\nb,13,5\n":              {"row 1", "3 cells under 2"},
	"site,dip,\na,1,\nb,13,5,\n":              {"row 2", "4 cells under 3"},
	"site dip n\na 1 2\nb 3\nc 4 5\n":         {"row 2", "write NA"},
	"site,dip\na,1\n\"b,2\nc,3\n":             {"line 3", "quote"},
	"site,dip\na,1\n\"b,2\n\"c\",3\n":         {"line 3", "quote"},
	"site;dip\na;1.5\nb;2,5\n":                {"row 2", "one decimal mark"},
	"site;dip\na;15%\nb;0.2\n":                {"row 2", "one unit"},
	oleMagic + "rest":                         {".xls"},
	gzipped(strings.Repeat(clean, 99))[:60]:   {"gzip", "cut short"},
	zipMagic + "rest":                         {"xlsx", "damaged"},
	parquetMagic + "rest\xff\xff\xff\x7fPAR1": {"Parquet", "damaged"},
}

func TestFaultsAreNamed(t *testing.T) {
	for text, fragments := range faults {
		t.Run(fragments[0], func(t *testing.T) {
			_, err := readString(text, siteDip, Options{})
			checkError(t, err, fragments...)
		})
	}
	_, err := ReadFile(t.Context(), filepath.Join(t.TempDir(), "none.csv"), "", siteDip, Options{})
	if checkError(t, err, "none.csv"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v does not wrap its cause", err)
	}
}

func TestSeparatorsInNumbers(t *testing.T) {
	for _, c := range []struct {
		text, decimal string
		want          []float64 // nil if ambiguous
	}{
		{"x\n1.234\n12\n", "", []float64{1.234, 12}},
		{"x\n1,5\n2,125\n", "", []float64{1.5, 2.125}},
		{"x\n1,234\n2,125\n", "", nil},
		{"x\n1,234\n2,125\n", ".", []float64{1234, 2125}},
		{"x\n1,234\n2,125\n", ",", []float64{1.234, 2.125}},
		{"x\n1.234\n7,5\n", ",", []float64{1234, 7.5}},
		{"x\n1,234\n12.5\n", "", nil},
		{"x\n1,234\n2,345.5\n-1,000,000\n", "", []float64{1234, 2345.5, -1e6}},
		{"x\n1.234,5\n1 234,5\n1'234\n", "", []float64{1234.5, 1234.5, 1234}},
		{"x;y\n3.750;1\n950;2\n", "", nil},
		{"x;y\n3.750;1,5\n950;2\n", "", []float64{3750, 950}},
		{"x;y\n3.750;1.5\n950;2\n", "", []float64{3.75, 950}},
		{"x;y\n3,750;1\n4,125;2\n", "", []float64{3.75, 4.125}},
		{"x,y\n\"3,750\",1.5\n950,2\n", "", []float64{3750, 950}},
		{"x\n−1.5E2\n+.5\n", "", []float64{-150, 0.5}},
		{"x\n15%\n0\n2.5 %\n", "", []float64{15, 0, 2.5}},
	} {
		got, err := readString(c.text, Request{Numbers: []string{"x"}}, Options{Decimal: c.decimal})
		if c.want == nil {
			checkError(t, err, "row 1", "could be", "--decimal")
		} else if err != nil || !slices.Equal(got.Numbers[0], c.want) {
			t.Errorf("%q: got %+v, %v; want %v", c.text, got, err, c.want)
		}
	}
}

func TestMissingValuesSkipOnlyInUsedColumns(t *testing.T) {
	text := "site,dip,id,other\na,1,NA,NA\nNA,2,p,\nb,n/a,q,\nc,-999.0,r,\n,nan,s,\nNa,6,,\n"
	got := must(readString(text, Request{Numbers: []string{"dip"}, Texts: []string{"site"}, Tags: []string{"id"}}, Options{NA: []string{"-999"}, CompleteRows: true}))
	want := &Table{
		Name: "in.csv", NumberNames: []string{"dip"}, TextNames: []string{"site"}, TagNames: []string{"id"},
		Numbers: [][]float64{{1, 6}}, Texts: []Factor{{[]string{"a", "Na"}, []int32{0, 1}}},
		Tags: []Tag{{[]string{"NA", ""}, []bool{true, true}}},
		Row:  []int32{1, 6}, Skipped: 4, Missing: []Missing{{"site", 2, "NA"}, {"dip", 3, ""}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLabelsThatLookLikeSomethingElse(t *testing.T) {
	for text, want := range map[string][]string{
		"site,dip\n#1,1\n#2,2\n":                 {"#1", "#2"},
		"site,dip\na,1\ntotal,2\nb,3\nTotal,4\n": {"a", "total", "b", "Total"},
		"site,dip\nx y,1\nx\u00a0y,2\n":          {"x y"},
	} {
		got := must(readString(text, siteDip, Options{}))
		if !slices.Equal(got.Texts[0].Levels, want) {
			t.Errorf("%q: levels %q, want %q", text, got.Texts[0].Levels, want)
		}
		if twins := strings.Contains(strings.Join(got.Notes, ""), "spell them alike"); twins != (len(want) == 4) {
			t.Errorf("%q: notes %q", text, got.Notes)
		}
	}
}

func TestExactNameWinsAndOptionalTextMayBeAbsent(t *testing.T) {
	req := Request{Numbers: []string{"rup", "RUP", "bill length"}, Texts: []string{"site"}, Optional: true}
	got := must(readString("RUP,rup,Bill_Length\n1,2,3\n", req, Options{}))
	if !reflect.DeepEqual(got.Numbers, [][]float64{{2}, {1}, {3}}) || got.TextNames[0] != "" {
		t.Errorf("got %+v", got)
	}
}

func TestFilesAsSaved(t *testing.T) {
	for _, c := range []struct {
		file, column string
		rows         int
		first        float64
	}{
		{"FocalMechanisms_Anzere.txt", "Dip1", 17, 77},
		{"FocalMechanisms_Anzere.txt", "Lat", 17, 46.318},
		{"angelier_data.xlsx", "dip", 141, 71},
		{"angelier_data.xlsx", "rup", 141, 33},
		{"angelier_data.txt", "strike", 38, 45},
		{"Hydrochem.txt", "Na", 485, 159},
	} {
		got := must(ReadFile(t.Context(), testenv.Shared(t, "data/as_saved/"+c.file), "", Request{Numbers: []string{c.column}}, Options{}))
		if len(got.Row)+got.Skipped != c.rows || got.Numbers[0][0] != c.first {
			t.Errorf("%s: %d rows from %v, want %d from %v", c.file, len(got.Row)+got.Skipped, got.Numbers[0][0], c.rows, c.first)
		}
	}
	_, err := ReadFile(t.Context(), testenv.Shared(t, "data/as_saved/angelier_data.txt"), "", Request{Numbers: []string{"Dip"}}, Options{})
	checkError(t, err, `"61S" is not a number`)
}

func FuzzRead(f *testing.F) {
	for _, form := range forms {
		f.Add(form.text)
	}
	for text := range faults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := readString(text, siteDip, Options{})
		if err != nil {
			checkError(t, err, "in.csv")
			return
		}
		if n := len(got.Row); len(got.Numbers[0]) != n || len(got.Texts[0].Codes) != n || !slices.IsSorted(got.Row) {
			t.Fatalf("inconsistent table %+v", got)
		}
	})
}

func BenchmarkReadMillionRows(b *testing.B) {
	var text strings.Builder
	text.WriteString("site,dip,a,b,c\n")
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "s%d,%.3f,%.2f,%d,%.4f\n", i%40, float64(i%90001)/1000, float64(i%977)/7, i%360, float64(i)/3e5)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		must(readString(text.String(), Request{Numbers: []string{"dip", "a", "b", "c"}, Texts: []string{"site"}}, Options{}))
	}
}
