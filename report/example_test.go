package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/report"
)

func Example() {
	data := stickbreak.Columns(map[string][]float64{"dip": {12.3, 15.1, 17.8, 20.4, 61.7, 64.2, 66.9, 70.5}}, nil)
	result, err := stickbreak.Fit(context.Background(), data, stickbreak.Options{Kind: stickbreak.Angles, Columns: []string{"dip"}, Draws: 50})
	if err != nil {
		log.Fatal(err)
	}
	var page, figure strings.Builder
	if err := report.Write(&page, report.Options{}, report.Fit{Result: result}); err != nil {
		log.Fatal(err)
	}
	if _, err := report.Plot(&figure, report.PlotOptions{Kind: report.Density, Format: report.PDF}, report.Fit{Result: result}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.String()[:15], figure.String()[:4])
	// Output: <!doctype html> %PDF
}
