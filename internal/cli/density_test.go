package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/posterior"
)

// narrowFit saves 40 draws for 200 rows in 20 groups, with a narrow cluster in the columns x and y.
func narrowFit(t *testing.T, columns string, flags ...string) (*stickbreak.Result, string) {
	data := "x,y,wide,g,n\n"
	for i := range 200 {
		spread := []float64{1, 0.02}[i%2]
		data += fmt.Sprintf("%.5f,%.5f,%.5f,g%d,1500\n", float64(i%2*9)+spread*math.Sin(float64(i*i)), float64(i%2*9)+spread*math.Cos(float64(7*i)), math.Sin(float64(i))+math.Cos(float64(i*i)), i/10)
	}
	path := filepath.Join(t.TempDir(), "a.sbfit")
	var out bytes.Buffer
	args := append([]string{"fit", "-", "--values", columns, "--chains", "2", "--draws", "20", "--warmup", "50", "--no-summary", "-o", path}, flags...)
	Main(args, strings.NewReader(data), &out, &out)
	fit, err := stickbreak.Open(path)
	if err != nil {
		t.Fatal(err, &out)
	}
	return fit, path
}

func TestGridShrinksOnlyWhileItResolvesAndALongTableIsAnnounced(t *testing.T) {
	for _, c := range []struct {
		columns       string
		cells, groups int
		shrinks       bool
		note          string
	}{
		{"wide", 0, 1, false, ""},
		{"wide", 0, 10_000, true, ""},
		{"wide", 720, 10_000, false, "Writing 7,200,000 lines, for 10,000 groups at 720 points. For fewer, give --pooled"},
		{"x", 0, 10_000, true, "lines, for 10,000 groups"},
		{"x,y", 0, 1000, false, "lines, for 1,000 groups"},
		{"x,y", 1001, 1, false, "Writing 1,002,001 lines. For fewer, give a smaller --grid"},
	} {
		fit, _ := narrowFit(t, c.columns, "--group", "g")
		var said bytes.Buffer
		grid, err := (&app{stderr: &said}).chooseGrid(fit.Posterior(), c.cells, c.groups)
		full, errFull := fit.Posterior().Grid(c.cells)
		if err = errors.Join(err, errFull); err != nil {
			t.Fatal(err)
		}
		if len(grid.Points) < len(full.Points) != c.shrinks || !strings.Contains(said.String(), c.note) || c.note == "" && said.Len() > 0 {
			t.Errorf("%+v: got %d points of %d, and %q", c, len(grid.Points), len(full.Points), &said)
		}
		if !c.shrinks {
			continue
		}
		mass, err := standpoint{Posterior: fit.Posterior()}.writeGroups(table.NewWriter(io.Discard), grid, []int{0}, posterior.DefaultLevel, linesHeld)
		if err != nil || math.Abs(mass-1) > 0.05 {
			t.Errorf("%+v: on %d points the density sums to %v (%v)", c, len(grid.Points), mass, err)
		}
	}
}

func TestBatchesOfGroupsMakeTheSameTable(t *testing.T) {
	fit, _ := narrowFit(t, "x,y", "--group", "g")
	grid, err := fit.Posterior().Grid(8)
	if err != nil {
		t.Fatal(err)
	}
	write := func(held int) string {
		var out strings.Builder
		w := table.NewWriter(&out)
		mass, err := standpoint{Posterior: fit.Posterior()}.writeGroups(w, grid, []int{0, 1, 2, 3, 4}, posterior.DefaultLevel, held)
		check(t, w.Flush())
		return fmt.Sprint(&out, mass, err)
	}
	if whole := write(linesHeld); strings.Count(whole, "\n") != 5*8*8 || write(150) != whole || write(1) != whole {
		t.Error("the table depends on the size of a batch")
	}
}

// The output fails, so a note can only have come before the work.
func TestLargeDrawsAreAnnouncedFirst(t *testing.T) {
	_, path := narrowFit(t, "x,y", "--mixing", "single", "--count", "n")
	_, closed := io.Pipe()
	closed.CloseWithError(errors.New("closed"))
	for want, args := range map[string][]string{
		"Writing 1,000,040 lines, for 40 draws at 25,001 points": {"density", path, "--at", "-", "--draws"},
		"300,000 rows under 40 draws, which takes up to 96 MB":   {"export", path, "--format", "zarr", "-o", filepath.Join(path, "a.zarr")},
	} {
		var said bytes.Buffer
		status := Main(args, strings.NewReader("x,y\n"+strings.Repeat("1,2\n", 25001)), closed, &said)
		if status == exitDone || !strings.Contains(said.String(), want) {
			t.Errorf("%s: exit status %d: %s", args[0], status, &said)
		}
	}
}
