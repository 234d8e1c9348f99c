package table

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func TestWriterDefusesFormulasAndKeepsNumbers(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	w.Header("=SUM(A1)", " @x", "-1+2", "+x", "\tx", "-1.5", "a;=b", `say "a"`, "")
	for _, x := range []float64{-0.25, 1e6, 1e-9, 0, 3e-308, -1e-310, math.NaN(), math.Inf(1), math.Inf(-1)} {
		w.Number(x)
	}
	w.Int(-3)
	w.EndRow()
	want := "'=SUM(A1),' @x,'-1+2,'+x,\"'\tx\",-1.5,\"a;=b\",\"say \"\"a\"\"\",\n-0.25,1000000,1e-09,0,3e-308,0,NA,Inf,-Inf,-3\n"
	if err := w.Flush(); err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}

func TestFlushReportsAFailedWrite(t *testing.T) {
	reader, pipe := io.Pipe()
	must(0, reader.Close())
	w := NewWriter(pipe)
	w.Header("x")
	if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestShortDecimalsParseAsStrconvDoes(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[+-]?\d{0,10}\.?\d{0,10}`).Draw(t, "cell")
		want, err := strconv.ParseFloat(cell, 64)
		if got, ok := parseNumber(cell); ok != (err == nil) || got.value != want {
			t.Fatalf("got %v, %v; want %v, %v", got.value, ok, want, err)
		}
	})
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Float64(), 1, 20).Draw(t, "numbers")
		labels := rapid.SliceOfN(rapid.StringMatching(`[a-c][a-c,;"\t\n #|é]{0,6}[a-c]`), len(numbers), len(numbers)).Draw(t, "labels")
		var out strings.Builder
		w := NewWriter(&out)
		w.Header("site", "dip")
		for i, x := range numbers {
			w.Text(labels[i])
			w.Number(x)
			w.EndRow()
		}
		must(0, w.Flush())
		got, standard := must(readString(out.String(), siteDip, Options{})), must(csv.NewReader(strings.NewReader(out.String())).ReadAll())
		for i, x := range numbers {
			if f := got.Texts[0]; !(math.Abs(got.Numbers[0][i]-x) < leastNormal) || f.Levels[f.Codes[i]] != labels[i] || standard[i+1][0] != labels[i] {
				t.Fatalf("row %d of %q read back as %+v", i+1, out.String(), got)
			}
		}
	})
}
