package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// The files in testdata/cases are made up, each of a kind that people really bring.
// A case is written as the name of a file and its flags.

// fitCase makes a short fit, and returns its path, the exit status and stderr.
func fitCase(t *testing.T, dir, fileAndFlags string, more ...string) (path string, status int, stderr string) {
	t.Helper()
	args := strings.Fields(fileAndFlags)
	args[0], path = filepath.Join(dir, args[0]), filepath.Join(t.TempDir(), "case.sbfit")
	var messages bytes.Buffer
	short := []string{"--warmup", "100", "--draws", "100", "--chains", "2", "--quiet", "--no-summary", "-o", path}
	status = Main(slices.Concat([]string{"fit"}, args, short, more), nil, &messages, &messages)
	return path, status, messages.String()
}

func mustFitCase(t *testing.T, fileAndFlags string) (path string) {
	t.Helper()
	path, status, stderr := fitCase(t, testenv.Testdata("cases"), fileAndFlags)
	if status != exitDone {
		t.Fatalf("exit status %d: %s", status, stderr)
	}
	return path
}

func summaryOf(t *testing.T, path string) (s stickbreak.Summary) {
	t.Helper()
	if err := json.Unmarshal([]byte(mustRun(t, "summary", path, "--json")), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCasesThatAreRefused(t *testing.T) {
	t.Parallel()
	for fileAndFlags, fragments := range map[string][]string{
		"ditto.csv --angles angle":                         {"ditto.csv: line 3", "ditto mark"},
		"amp.xlsx --angles angle --group species":          {"amp.xlsx", "damaged", "XML"},
		"errgroup.xlsx --angles angle --group species":     {"row 4", `"species"`, "#REF!"},
		"bool.xlsx --angles angle --group species":         {"row 4", `"angle"`, "logical"},
		"formula_half.xlsx --angles angle --group species": {"row 31", "formula", "calculate"},
		"parts_total.csv --parts sand,silt,clay,total":     {`"total" is a total`, "leave it out"},
		"long_parts.csv --parts ppm --group element":       {"each part needs its own column"},
		"hours.csv --circular hour":                        {`"hour"`, "--period", "24 for hours"},
		"day_fraction.csv --circular time":                 {"--period", "1 for turns or fractions of a day"},
		"rad_2pi.csv --circular dir":                       {"6.3", "--unit rad"},
		"circ999.csv --circular dir":                       {"row 81", "12 rows", "--na=-999", "--keep=-999"},
		"circ999.csv --circular dir --unit deg":            {"--na=-999"},
		"wind_999.csv --circular wd":                       {"row 10", "100 rows", "--na=999", "--keep=999"},
		"wind_999.csv --circular wd --unit deg":            {"--na=999"},
		"datecell_circ.xlsx --circular dir":                {"row 1", "is a date"},
		"values_m200.csv --values T":                       {"40 rows", "--na=-200", "--keep=-200"},
		"parts9999.csv --parts sand,silt,clay":             {`"clay"`, "--na=9999", "--keep=9999"},
		"elevation_signed.csv --angles elev":               {"186 of the 300 rows", "--values", "!--axial"},
		"signed_vectors.csv --directions x,y,z":            {"whole sphere are not supported", "!--values"},
	} {
		t.Run(fileAndFlags, func(t *testing.T) {
			path, status, stderr := fitCase(t, testenv.Testdata("cases"), fileAndFlags)
			if _, err := os.Stat(path); status != exitUsage || err == nil {
				t.Fatalf("exit status %d, want a refusal and no fit: %s", status, stderr)
			}
			for _, fragment := range fragments {
				if text, unwanted := strings.CutPrefix(fragment, "!"); strings.Contains(stderr, text) == unwanted {
					t.Errorf("%q does not meet %q", stderr, fragment)
				}
			}
		})
	}
}

func TestCasesThatFit(t *testing.T) {
	t.Parallel()
	for fileAndFlags, want := range map[string]struct {
		rows, groups int
		note         string
		// modes lie within a distance, measured round the circle if there is one.
		modes        []float64
		within, step float64
	}{
		"footer_mean_sd.csv --angles angle":                       {rows: 30, note: "2 rows of totals"},
		"last_average.csv --angles angle --group quality":         {rows: 30, groups: 3},
		"namibia_quoted.csv --angles angle --group country":       {rows: 30, groups: 3},
		"hash_ids.csv --angles angle --id id":                     {rows: 30},
		"logger_numbered_channels.csv --values 2":                 {rows: 60, modes: []float64{24}, within: 1},
		"logger_units.csv --values Temperature --encoding latin1": {rows: 50, note: "°C", modes: []float64{24}, within: 1},
		"no_header.csv --no-header --angles 1":                    {rows: 60},
		"merged.xlsx --angles angle --group species":              {rows: 60, groups: 3},
		"hidden.xlsx --angles angle --group species":              {rows: 60, groups: 3, note: "30 rows that the sheet hides"},
		"float16.parquet --angles angle":                          {rows: 60},
		"parts_total.csv --parts sand:clay":                       {rows: 40},
		"hours.csv --circular hour --period 24":                   {rows: 80, modes: []float64{0}, within: 0.5},
		"day_fraction.csv --circular time --period 1":             {rows: 300, modes: []float64{0}, within: 0.02},
		"rad_2pi.csv --circular dir --unit rad":                   {rows: 81, modes: []float64{0}, within: 0.15},
		"time_hhmm.csv --circular time":                           {rows: 300, note: "as hours", modes: []float64{0}, within: 0.5},
		"time.parquet --circular t":                               {rows: 200, modes: []float64{6.5, 18.5}, within: 0.5},
		"expo_0.csv --values x":                                   {rows: 500, modes: []float64{0.1}, within: 0.2},
		"unif_circ.csv --circular x":                              {rows: 300, modes: []float64{}},
		"compass16.csv --circular dir":                            {rows: 400, modes: []float64{315}, within: 6, step: 22.5},
		"quadrant.csv --axial strike":                             {rows: 60, modes: []float64{30}, within: 6},
		"dms.csv --angles angle":                                  {rows: 60, modes: []float64{40}, within: 4},
		"compass8_counts.csv --circular dir --count n":            {rows: 6, modes: []float64{60}, within: 20, step: 45},
		"circ999.csv --circular dir --na=-999":                    {rows: 80, note: "Skipped 12 rows", modes: []float64{200}, within: 8},
		"wind_999.csv --circular wd --na=999":                     {rows: 850, note: "Skipped 100 rows", modes: []float64{200}, within: 8},
		"values_m200.csv --values T --keep=-200":                  {rows: 1000},
		"parts9999.csv --parts sand,silt,clay --keep=9999":        {rows: 40},
	} {
		t.Run(fileAndFlags, func(t *testing.T) {
			t.Parallel()
			s := summaryOf(t, mustFitCase(t, fileAndFlags))
			if notes := strings.Join(s.Data.Notes, " "); s.Rows.Used != want.rows || len(s.Data.Groups) != want.groups || !strings.Contains(notes, want.note) {
				t.Errorf("%d rows in the groups %q, with notes %q; want %+v", s.Rows.Used, s.Data.Groups, notes, want)
			}
			if steps := s.Data.Steps[s.Data.Columns[0]]; want.step > 0 && !slices.Equal(steps, []float64{want.step}) {
				t.Errorf("steps of %v, want %v", steps, want.step)
			}
			if want.modes != nil && len(s.Modes) != len(want.modes) {
				t.Fatalf("modes %+v, want %v", s.Modes, want.modes)
			}
			for i, at := range want.modes {
				distance := float64(s.Modes[i].At[0]) - at
				if s.Data.Period > 0 {
					distance = math.Remainder(distance, s.Data.Period)
				}
				if math.Abs(distance) > want.within {
					t.Errorf("a mode at %v, want %v", s.Modes[i].At, at)
				}
			}
		})
	}
}

func readCSV(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestOutputsRepeatNoHeader(t *testing.T) {
	t.Parallel()
	path := mustFitCase(t, "clash.csv --angles density --group g --id cluster")
	data := testenv.Testdata("cases/clash.csv")
	for _, args := range [][]string{
		{"clusters", "--all"}, {"weights"}, {"density"}, {"density", "--draws", "--at", data}, {"density", "--at", data}, {"predict", data},
	} {
		header := readCSV(t, mustRun(t, slices.Insert(args, 1, path)...))[0]
		if len(slices.Compact(slices.Sorted(slices.Values(header)))) != len(header) {
			t.Errorf("%q writes the header %q", args, header)
		}
	}
}

func TestSimulatedRowsReadBackIntoTheirGroups(t *testing.T) {
	t.Parallel()
	path := mustFitCase(t, "plusN.csv --angles angle --group treatment")
	simulated := filepath.Join(t.TempDir(), "new.csv")
	mustRun(t, "simulate", "--from", path, "-n", "40", "-o", simulated)
	if !strings.Contains(readText(t, simulated), "'+N") {
		t.Fatal("a spreadsheet would run the label +N as a formula")
	}
	var stderr bytes.Buffer
	if status := Main([]string{"predict", path, simulated}, nil, new(bytes.Buffer), &stderr); status != exitDone || strings.Contains(stderr.String(), "group") {
		t.Errorf("exit status %d: %s", status, &stderr)
	}
	again, status, messages := fitCase(t, filepath.Dir(simulated), "new.csv --angles angle --group treatment")
	if status != exitDone {
		t.Fatal(messages)
	}
	got, want := summaryOf(t, again).Data.Groups, summaryOf(t, path).Data.Groups
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("groups %q, want %q", got, want)
	}
}
