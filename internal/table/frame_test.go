package table

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// frameOf returns a frame with a column of numbers, and one of groups that also serves for ids.
func frameOf(name string, numbers []float64, labels []string) []byte {
	var file bytes.Buffer
	w := NewFrameWriter(&file)
	w.Header(name, "label")
	for i, x := range numbers {
		w.Number(x)
		w.Text(labels[i])
		w.EndRow()
	}
	must(0, w.Flush())
	return file.Bytes()
}

func TestAFrameKeepsEveryDigitAndCharacter(t *testing.T) {
	// A file's reader would change or refuse each of these.
	awkward := []string{"NA", "nan", "#N/A", "#REF!", `"`, "ditto", "Total", "'=1", " a", "a", "a\u00a0", "e\u0301", "é", " ", "a\r\nb"}
	text := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringN(1, 8, -1))
	testenv.Property(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Float64Range(-1e150, 1e150), 1, 20).Draw(t, "numbers")
		labels := rapid.SliceOfN(text, len(numbers), len(numbers)).Draw(t, "labels")
		const name = " '=x, y"
		req := Request{Numbers: []string{name}, Texts: []string{"label"}, Tags: []string{"label"}}
		got, err := Read(bytes.NewReader(frameOf(name, numbers, labels)), "data", req, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got.NumberNames[0] != name || !slices.Equal(got.Numbers[0], numbers) || !slices.Equal(got.Tags[0].Text, labels) || slices.Contains(got.Tags[0].Absent, true) {
			t.Fatalf("read %+v", got)
		}
		for i, code := range got.Texts[0].Codes {
			if group := got.Texts[0].Levels[code]; group != labels[i] {
				t.Fatalf("the group %q became %q", labels[i], group)
			}
		}
	})
}

func TestAFrameHasMissingValuesAndLimits(t *testing.T) {
	file := frameOf("x", []float64{1, math.NaN(), 3, 4}, []string{"<0.5", "2", "14", "9"})
	got := must(Read(bytes.NewReader(file), "data", Request{Numbers: []string{"x:label"}, Incomplete: true}, Options{}))
	if !math.IsNaN(got.Numbers[0][1]) || !slices.Equal(got.Numbers[1], []float64{0.5, 2, 14, 9}) || got.Bounds[1][0] == Measured {
		t.Errorf("read %+v", got)
	}
	_, err := Read(bytes.NewReader(file[:len(file)-1]), "data", Request{Numbers: []string{"x"}}, Options{})
	checkError(t, err, "damaged or cut short")
}
