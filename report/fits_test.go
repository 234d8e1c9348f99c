package report_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/report"
)

const hostile = `</script><img src=x onerror=alert(1)>`

var awkwardGroups = []string{hostile, "東京の非常に長い観測地点の名前", strings.Repeat("Überlänge Ωμέγα ", 12), "a\x07b\u202ec"}

// A sample describes made-up data: two lumps, at a quarter and three quarters of the range 0 to top.
type sample struct {
	draws         int
	kind          stickbreak.Kind
	columns, rows int
	// step rounds the values, and offset is added to them.
	top, step, offset float64
	unit, mixing      string
	kernel            string
	groups            []string
	counts            bool
	// gaps blanks some cells, and given is the number of covariates.
	gaps  bool
	given int
	// kinds lists the figures of the data that should suit it.
	kinds string
}

func (s sample) fit(t testing.TB) report.Fit {
	t.Helper()
	opt := stickbreak.Options{Kind: s.kind, Unit: s.unit, Mixing: s.mixing, Kernel: s.kernel, Chains: 2, Warmup: new(15), Draws: max(s.draws, 10)}
	opt.Command = []string{"stickbreak", "fit", "my data.csv", "--group", "it's"}
	r := rng.New(1)
	numbers, texts := map[string][]float64{}, map[string][]string{}
	for c := range s.columns {
		name := fmt.Sprintf("measured <quantity> & no. %d", c+1)
		opt.Columns = append(opt.Columns, name)
		for i := range s.rows {
			x := s.top * (0.25 + 0.5*float64((i+c)%2) + 0.04*r.Normal())
			if s.step > 0 {
				x = s.step * math.Round(x/s.step)
			}
			if s.gaps && i%9 == c {
				x = math.NaN()
			}
			numbers[name] = append(numbers[name], s.offset+x)
		}
	}
	for c := range s.given {
		name := fmt.Sprintf("<depth> no. %d", c+1)
		opt.Given = append(opt.Given, name)
		for i := range s.rows {
			numbers[name] = append(numbers[name], float64(i%2)+r.Normal())
		}
	}
	for i := range s.rows {
		if s.groups != nil {
			opt.Group, texts["site"] = "site", append(texts["site"], s.groups[i*len(s.groups)/s.rows])
		}
		if s.counts {
			opt.Count, numbers["n"] = "n", append(numbers["n"], float64(1+i%7))
		}
	}
	result, err := stickbreak.Fit(context.Background(), stickbreak.Columns(numbers, texts), opt)
	if err != nil {
		t.Fatal(err)
	}
	return report.Fit{Name: s.mixing + s.kernel, Result: result}
}

func plot(t *testing.T, opt report.PlotOptions, fits ...report.Fit) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := report.Plot(&out, opt, fits...); err != nil {
		t.Fatalf("%s: %v", opt.Kind, err)
	}
	return out.Bytes()
}

func page(t *testing.T, fits ...report.Fit) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, report.Options{}, fits...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
