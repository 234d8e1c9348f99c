package report_test

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/report"
)

var wholeNumber = regexp.MustCompile(`<span class="whole">([^<]*)</span>`)

// plain removes what differs between renderings: line breaks, escapes, and the marks round a command or a number.
func plain(text string) string {
	text = wholeNumber.ReplaceAllString(text, "$1")
	return strings.Join(strings.Fields(strings.NewReplacer("`", "", "“", "", "”", "").Replace(html.UnescapeString(text))), " ")
}

func wantEach(t *testing.T, rendering, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, plain(part)) {
			t.Errorf("the %s lacks %q", rendering, part)
		}
	}
}

func TestTextJSONAndPageAgree(t *testing.T) {
	for _, name := range []string{"one angle", "single", "three parts", "circular"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sample := samples[name]
			if sample.groups != nil {
				sample.groups = []string{"north", "south", "east"}
			}
			fit := sample.fit(t)
			var terminal strings.Builder
			summary, err := fit.Summary()
			sections, err2 := fit.Findings()
			if err3 := fit.WriteSummary(&terminal); err != nil || err2 != nil || err3 != nil {
				t.Fatal(err, err2, err3)
			}
			var said []string
			for _, finding := range summary.Findings {
				said = append(append(said, finding.Claim), finding.Details...)
			}
			// The sentences must also follow from the JSON's numbers.
			said = append(said, "has "+words.Count(len(summary.Modes), "peak"), "Do not rely", words.Fixed(float64(summary.LPML), 1))
			if len(summary.Concentration) > 0 {
				stable := slices.DeleteFunc(summary.Partition, func(c stickbreak.Cluster) bool { return c.Transient })
				mean := 0.0
				for n, p := range summary.Components.Prior {
					mean += float64(n) * p
				}
				said = append(said, "form "+words.Count(len(stable), "cluster"), fmt.Sprintf("The prior expected %.1f components", mean))
			}
			for _, s := range sections {
				// The text has no room for all of a larger table.
				if (s.Topic == document.Modes || s.Topic == document.Groups) && len(s.Table) <= 20 && len(s.Table[0]) <= 10 {
					for _, cell := range slices.Concat(s.Table...) {
						said = append(said, cell.Text)
					}
				}
			}
			said = append(said, summary.Data.Notes...)
			wantEach(t, "text", plain(terminal.String()), said...)
			wantEach(t, "page", plain(page(t, fit)), said...)
		})
	}
}

func TestComparisonAndPageAgree(t *testing.T) {
	mixture := samples["single"]
	mixture.mixing = "hdp"
	fits := []report.Fit{samples["single"].fit(t), mixture.fit(t)}
	standings, err := stickbreak.Compare(fits...)
	if err != nil {
		t.Fatal(err)
	}
	text := plain(page(t, fits...))
	wantEach(t, "page", text, standings[0].Fit+" has the best score", words.Fixed(float64(standings[1].LOO), 1))
	wantEach(t, "page", text, slices.Concat(standings[0].Remarks[1:], standings[1].Remarks)...)
}
