package stickbreak_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// Fit angles that are held in memory, until the chains converge, and find the modes.
func Example() {
	truth, err := stickbreak.PaperExample("4.5")
	if err != nil {
		log.Fatal(err)
	}
	angles := truth.Draw(300, 1).Values[0]

	data := stickbreak.Columns(map[string][]float64{"theta": angles}, nil)
	fit, err := stickbreak.Fit(context.Background(), data, stickbreak.Options{
		Kind:    stickbreak.Angles,
		Columns: []string{"theta"},
		Unit:    "rad",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("converged:", fit.Diagnostics().Density)
	for _, mode := range fit.Posterior().Modes().Peaks {
		fmt.Printf("mode at %.1f\n", mode.At[0])
	}
	// Output:
	// converged: true
	// mode at 0.2
}

const masses = `site,mass
north,10.1
north,9.7
north,10.4
north,9.9
north,10.2
north,30.3
south,29.8
south,30.1
south,NA
south,29.6
`

// Find the clusters that two groups share, reading a table from a stream.
func ExampleFit() {
	fit, err := stickbreak.Fit(context.Background(), stickbreak.Reader(strings.NewReader(masses), "masses"), stickbreak.Options{
		Kind:    stickbreak.Values,
		Columns: []string{"mass"},
		Group:   "site",
		Draws:   200,
	})
	if err != nil {
		log.Fatal(err)
	}
	partition, err := fit.Posterior().Partition(posterior.VI)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Data().Skipped, "row skipped")
	fmt.Println(partition.Labels)
	// Output:
	// 1 row skipped
	// [1 1 1 1 1 2 2 2 2]
}

// Save a short run, open it later, and draw more.
func ExampleResult_Resume() {
	dir, err := os.MkdirTemp("", "stickbreak")
	if err != nil {
		log.Fatal(err)
	}
	ctx, path := context.Background(), filepath.Join(dir, "masses.sbfit")
	opt := stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"mass"}, Draws: 50}
	opt.Output = path
	if _, err := stickbreak.Fit(ctx, stickbreak.Reader(strings.NewReader(masses), "masses"), opt); err != nil {
		log.Fatal(err)
	}

	short, err := stickbreak.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	long, err := short.Resume(ctx, 120, stickbreak.Control{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(short.Info().Draws, "draws a chain, then", long.Info().Draws)
	os.RemoveAll(dir)
	// Output: 50 draws a chain, then 120
}

// Run chains one at a time, as separate machines might, and join them.
func ExampleMerge() {
	var fits []*stickbreak.Result
	for chain := 1; chain <= 3; chain++ {
		fit, err := stickbreak.Fit(context.Background(), stickbreak.Reader(strings.NewReader(masses), "masses"), stickbreak.Options{
			Kind: stickbreak.Values, Columns: []string{"mass"}, Draws: 50, Chain: chain,
		})
		if err != nil {
			log.Fatal(err)
		}
		fits = append(fits, fit)
	}
	merged, err := stickbreak.Merge(fits, stickbreak.Control{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(merged.Info().Chains, merged.Info().Outcome)
	// Output: [1 2 3] complete
}

// Watch a run's progress, and stop it early.
func ExampleControl() {
	ctx, stop := context.WithCancel(context.Background())
	opt := stickbreak.Options{Kind: stickbreak.Values, Columns: []string{"mass"}, Draws: 1_000_000}
	opt.Progress = func(p stickbreak.Progress) {
		if p.Sweeps > 100 {
			stop()
		}
	}
	fit, err := stickbreak.Fit(ctx, stickbreak.Reader(strings.NewReader(masses), "masses"), opt)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Info().Outcome)
	// Output: unfinished
}

// fitMasses fits the masses under a mixing.
func fitMasses(mixing string) *stickbreak.Result {
	fit, err := stickbreak.Fit(context.Background(), stickbreak.Reader(strings.NewReader(masses), "masses"), stickbreak.Options{
		Kind: stickbreak.Values, Columns: []string{"mass"}, Mixing: mixing, Draws: 2000,
	})
	if err != nil {
		log.Fatal(err)
	}
	return fit
}

// Read what a fit says, topic by topic.
func ExampleResult_Findings() {
	sections, err := fitMasses("dp").Findings()
	if err != nil {
		log.Fatal(err)
	}
	for _, section := range sections {
		if section.Claim != "" {
			fmt.Printf("%s: %s\n", section.Topic, section.Claim)
		}
	}
	// Output:
	// modes: The distribution has 2 peaks.
	// clusters: The data form 2 clusters.
	// convergence: The computation has settled.
}

// Print the summary that the command prints. Only its start is shown here.
func ExampleResult_WriteSummary() {
	var text strings.Builder
	if err := fitMasses("dp").WriteSummary(&text); err != nil {
		log.Fatal(err)
	}
	start, _, _ := strings.Cut(text.String(), "\n\n")
	fmt.Println(start)
	// Output:
	// Data
	//   9 rows of masses: mass (values).
	//   Skipped 1 row with a missing value in mass (1).
}

// Ask whether a mixture predicts better than one Gaussian.
func ExampleCompare() {
	standings, err := stickbreak.Compare(
		stickbreak.NamedFit{Name: "one Gaussian", Result: fitMasses("single")},
		stickbreak.NamedFit{Name: "the mixture", Result: fitMasses("dp")},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(standings[0].Remarks[0])
	fmt.Println(standings[1].Fit, "is within noise:", standings[1].WithinNoise)
	// Output:
	// the mixture has the best score.
	// one Gaussian is within noise: false
}
