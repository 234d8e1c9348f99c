package store_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stickbreak/stickbreak/internal/cli"
	"github.com/stickbreak/stickbreak/internal/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachFixture runs a test on a copy of each fit that testdata/README.md lists.
func eachFixture(t *testing.T, test func(t *testing.T, fit, answers string)) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "format*", "*.sbfit"))
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".sbfit")
		t.Run(strings.TrimPrefix(filepath.ToSlash(name), "testdata/"), func(t *testing.T) {
			t.Parallel()
			test(t, copyOf(t, path), name+".txtar")
		})
	}
}

func copyOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	check(t, err)
	path = filepath.Join(t.TempDir(), filepath.Base(path))
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

// A program runs a command of stickbreak, and returns its output.
type program func(t *testing.T, args ...string) []byte

// needsSampling is the exit status of a fit that was saved unconverged.
const needsSampling = 3

func thisBuild(t *testing.T, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Main(args, nil, &stdout, &stderr); status != 0 && status != needsSampling {
		t.Fatalf("%v ended with status %d: %s", args, status, &stderr)
	}
	return stdout.Bytes()
}

// wantAnswers runs each command that names a section of the answers, and compares what it prints.
func wantAnswers(t *testing.T, run program, fit, answers string) {
	t.Helper()
	archive, err := txtar.ParseFile(answers)
	if errors.Is(err, fs.ErrNotExist) && !open(t, fit).Run.Begun() {
		return
	}
	check(t, err)
	rows := filepath.Join(t.TempDir(), archive.Files[0].Name)
	check(t, os.WriteFile(rows, archive.Files[0].Data, 0o600))
	paths := strings.NewReplacer("FIT", fit, archive.Files[0].Name, rows)
	for _, command := range archive.Files[1:] {
		args := strings.Fields(command.Name)
		for i := range args {
			args[i] = paths.Replace(args[i])
		}
		if args[0] == "predict" { // as the saved predictions were
			args = append(args, "--by", "component")
		}
		if err := compareTables(run(t, args...), command.Data); err != nil {
			t.Errorf("%s: %v", command.Name, err)
		}
	}
}

// compareTables looks for each cell of want in got, which may have more rows and columns.
func compareTables(gotText, wantText []byte) error {
	// Processors, and the vector and portable paths, differ in their last digits.
	const tolerance = 1e-9
	got, _ := csv.NewReader(bytes.NewReader(gotText)).ReadAll()
	want, _ := csv.NewReader(bytes.NewReader(wantText)).ReadAll()
	if len(want) < 2 || len(got) < len(want) {
		return fmt.Errorf("got\n%s\nwant\n%s", gotText, wantText)
	}
	for c, name := range want[0] {
		if name == "p_tail" { // it is simulated, by a method that is no part of the fit
			continue
		}
		column := slices.Index(got[0], name)
		if column < 0 {
			return fmt.Errorf("there is no column %s", name)
		}
		for i, row := range want {
			x, _ := strconv.ParseFloat(got[i][column], 64)
			y, err := strconv.ParseFloat(row[c], 64)
			if got[i][column] != row[c] && (err != nil || !(math.Abs(x-y) <= tolerance*math.Abs(y)+1e-14)) {
				return fmt.Errorf("%s in row %d is %s, want %s", name, i, got[i][column], row[c])
			}
		}
	}
	return nil
}

func open(t *testing.T, path string) *store.Fit {
	t.Helper()
	fit, err := store.Open(path)
	check(t, err)
	return fit
}

// resume adds a few draws to each chain of a fit, and returns how many each should then have.
func resume(t *testing.T, run program, fit string) int {
	t.Helper()
	draws := len(open(t, fit).Run.Draws()[0]) + 5
	run(t, "resume", fit, "--draws", strconv.Itoa(draws), "--no-summary")
	return draws
}

func TestFixturesAnswerAsWhenTheyWereMade(t *testing.T) {
	eachFixture(t, func(t *testing.T, fit, answers string) {
		if testing.Short() && strings.Contains(answers, "format2") && !strings.Contains(answers, "values") {
			t.Skip("predictions of angles are slow on an emulated processor, and its format-1 twin has the same model")
		}
		wantAnswers(t, thisBuild, fit, answers)
	})
}

func TestFixturesResume(t *testing.T) {
	eachFixture(t, func(t *testing.T, fit, _ string) {
		before := open(t, fit).Run
		draws := resume(t, thisBuild, fit)
		for i, chain := range open(t, fit).Run.Chains {
			old := before.Chains[i]
			if len(chain.Draws) != draws || chain.Provisional {
				t.Errorf("chain %d has %d draws, want %d", i+1, len(chain.Draws), draws)
			} else if !old.Provisional && !reflect.DeepEqual(chain.Draws[:len(old.Draws)], old.Draws) {
				t.Errorf("the first draws of chain %d have changed", i+1)
			}
		}
	})
}
