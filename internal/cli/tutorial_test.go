package cli

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// tutorialBlock matches commands to run, a file to save under the name just before it, or what the commands print.
var tutorialBlock = regexp.MustCompile("(?s)```sh\n(.*?)```|`([\\w.]+)`:\n\n```(?:csv|json)\n(.*?)```|```text\n(.*?)```")

// followTutorial does what the page says in a new current folder, and returns all that was printed.
func followTutorial(t *testing.T) string {
	page := readText(t, filepath.Join(testenv.Root(), "docs", "tutorial.md"))
	t.Chdir(t.TempDir())
	var stdout strings.Builder
	latest := 0 // where the output of the latest commands starts
	for _, block := range tutorialBlock.FindAllStringSubmatch(page, -1) {
		if block[1] != "" {
			latest = stdout.Len()
		}
		if printed := stdout.String()[latest:]; block[4] != "" && !shows(printed, block[4]) {
			t.Errorf("the tutorial shows\n%s\nbut its commands print\n%s", block[4], printed)
		}
		if name := block[2]; name != "" {
			if err := os.WriteFile(name, []byte(block[3]), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
			var stderr strings.Builder
			if args := strings.Fields(line); args[0] != "stickbreak" || Main(args[1:], nil, &stdout, &stderr) != exitDone {
				t.Fatalf("%s failed: %s", args, &stderr)
			}
		}
	}
	return stdout.String()
}

var shownNumber = regexp.MustCompile(`[<>]?(-?\d+(?:\.\d+)?(?:e-\d+)?)(%?)`)

// shows reports whether printed has the excerpt, but for spacing, for anything at "…", and for the
// Monte Carlo error of its numbers, since other processors make other draws.
func shows(printed, excerpt string) bool {
	pieces := shownNumber.Split(strings.TrimSpace(excerpt), -1)
	for i, piece := range pieces {
		pieces[i] = strings.ReplaceAll(regexp.MustCompile(`\s+`).ReplaceAllString(regexp.QuoteMeta(piece), `\s+`), "…", ".*?")
	}
	wanted := shownNumber.FindAllStringSubmatch(excerpt, -1)
	return slices.ContainsFunc(regexp.MustCompile("(?s)"+strings.Join(pieces, shownNumber.String())).FindAllStringSubmatch(printed, -1), func(found []string) bool {
		for i, number := range wanted {
			got, _ := strconv.ParseFloat(found[1+2*i], 64)
			want, _ := strconv.ParseFloat(number[1], 64)
			tolerance := 0.04
			if _, decimals, _ := strings.Cut(number[1], "."); len(decimals) == 1 {
				tolerance = 0.9 // degrees
			} else if number[2] == "%" {
				tolerance = 12
			}
			if math.Abs(got-want) > tolerance {
				return false
			}
		}
		return true
	})
}

func TestShowsNoticesOtherWordsAndNumbers(t *testing.T) {
	const printed = "It has 3 peaks,\n  at 30.14 and 0.812 (>99%)."
	for excerpt, want := range map[string]bool{
		"3 peaks, at 30.1 and 0.81 (100%)": true, "has 3 … and 0.81": true, "4 peaks": false, "3 modes": false, "at 32.0": false, "and 0.90": false,
	} {
		if shows(printed, excerpt) != want {
			t.Errorf("%q: want %v", excerpt, want)
		}
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// readNumbers returns a column of a CSV file.
func readNumbers(t *testing.T, path, column string) []float64 {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readText(t, path))).ReadAll()
	if err != nil || !slices.Contains(rows[0], column) {
		t.Fatalf("cannot read %s from %s: %v", column, path, err)
	}
	numbers := make([]float64, len(rows)-1)
	for i, row := range rows[1:] {
		if numbers[i], err = strconv.ParseFloat(row[slices.Index(rows[0], column)], 64); err != nil {
			t.Fatal(err)
		}
	}
	return numbers
}

func TestTutorial(t *testing.T) {
	printed := followTutorial(t)

	t.Run("the leaves favour three angles", func(t *testing.T) {
		fit, err := stickbreak.Open("leaves.sbfit")
		if err != nil {
			t.Fatal(err)
		}
		modes := fit.Posterior().Modes().Peaks
		if len(modes) != 3 || modes[1].Mass < 0.5 || modes[2].Support < 0.5 || modes[2].Support > 0.99 {
			t.Fatalf("the modes are %+v", modes)
		}
		for i, want := range []float64{0.2, 0.8, 1.3} {
			if got := modes[i].At[0]; math.Abs(got-want) > 0.05 {
				t.Errorf("mode %d is at %.3f, want about %g", i+1, got, want)
			}
		}
	})

	t.Run("the islands share one cluster", func(t *testing.T) {
		for _, pattern := range []string{
			"Skipped 2 rows", `Adjusted Rand index against species: (0\.9[5-9]|1\.0)`,
			"Cluster 1 is shared by all 3 groups, and weighs most in “Torgersen”", "Cluster 2 is found only in “Biscoe”", "Cluster 3 is found only in “Dream”",
		} {
			if n := len(regexp.MustCompile(pattern).FindAllString(printed, -1)); n != 2 {
				t.Errorf("%q was printed %d times, want once by the demo and once by fit", pattern, n)
			}
		}
	})

	t.Run("two new birds are typical and one is not", func(t *testing.T) {
		column := func(name string) []float64 { return readNumbers(t, "guesses.csv", name) }
		cluster, probability, pNew, pTail := column("cluster"), column("probability"), column("p_new"), column("p_tail")
		typical := func(i int) bool { return probability[i] > 0.99 && pNew[i] < 0.01 && pTail[i] > 0.5 }
		if cluster[0] != 3 || cluster[1] != 2 || !typical(0) || !typical(1) || probability[2] > 0.05 || pNew[2] < 0.95 || pTail[2] > 0.01 {
			t.Errorf("the predictions are\n%s", readText(t, "guesses.csv"))
		}
	})

	t.Run("the files are written", func(t *testing.T) {
		for path, want := range map[string]string{
			"leaves.png": "PNG", "species.png": "PNG", "curve.csv": "lower,upper", "birds.csv": "cluster", "islands.csv": "p_present", "penguins.html": "Torgersen",
			"demo-penguins/penguins.csv": "Chinstrap,Dream", "demo-penguins/penguins.html": "Torgersen", "demo-penguins/penguins-credit.txt": "CC0",
		} {
			if !strings.Contains(readText(t, path), want) {
				t.Errorf("%s lacks %q", path, want)
			}
		}
	})
}

// The README's first command is one `go run`, since a pipe would start two cold builds at once.
func TestREADME(t *testing.T) {
	page := readText(t, filepath.Join(testenv.Root(), "README.md"))
	first := regexp.MustCompile("```sh\ngo run ./cmd/stickbreak ([^|\n]+)\n").FindStringSubmatch(page)
	figure := regexp.MustCompile("That figure is `stickbreak (.+) -o docs/(.+)`").FindStringSubmatch(page)
	if first == nil || figure == nil {
		t.Fatal("the README lacks its first command or that of its figure")
	}
	fit := strings.Fields(first[1])
	fit[1] = filepath.Join(testenv.Root(), fit[1])
	t.Chdir(t.TempDir())
	var out strings.Builder
	for _, args := range [][]string{fit, append(strings.Fields(figure[1]), "-o", figure[2])} {
		if Main(args, nil, &out, &out) != exitDone {
			t.Fatalf("%s failed: %s", args, &out)
		}
	}
	for _, want := range []string{"500 rows", "has 3 peaks", "form 3 clusters", "The density has converged", "Wrote " + figure[2]} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q: %s", want, &out)
		}
	}
}
