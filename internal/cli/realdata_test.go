package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// The checks for codes, totals and units must let real data through, with every row.
func TestRealDataAreNotRefused(t *testing.T) {
	t.Parallel()
	dir := testenv.Shared(t, "data")
	rows := map[string]int{
		"modis_backscatter.csv --angles phase_deg --group site":                     2145,
		"modis_sun_view.csv --angles solar_zenith_deg,view_zenith_deg":              4210,
		"leaf_falster.csv --angles angle_deg --group species":                       29714,
		"leaf_chianucci.csv --angles angle_deg --group species":                     23882,
		"geonet_dips.csv --angles dip1,dip2":                                        3691,
		"foliation_quetico.csv --angles dip":                                        200,
		"wind.csv --circular direction_rad":                                         310,
		"pigeons.csv --circular bearing --group treatment":                          108,
		"stress_axial.csv --axial azi":                                              1126,
		"arctic_lake.csv --parts sand,silt,clay":                                    39,
		"skye_afm.csv --parts A,F,M":                                                23,
		"glacial_tills.csv --parts Red.Sandstone:Miscellaneous":                     92,
		"gemas_texture.csv --parts sand,silt,clay --group COUNTRY":                  2083,
		"hydrochem.csv --parts H:TOC --group River":                                 485,
		"penguins.csv --values bill_length_mm:body_mass_g --group island":           342,
		"penguins_raw.csv --values Culmen_Length_(mm):Body_Mass_(g) --group Island": 342,
		"faithful.csv --values eruptions,waiting":                                   272,
		"galaxies.csv --values velocity_kms":                                        82,
		"cpp.csv --values gest,dde,weight --group hosp":                             2313,
		"glass.csv --parts Na,Mg,Al,Si,K,Ca,Ba,Fe --labels type":                    214,
		"glass.csv --values Ba,Fe":                                                  214,
		"gvhd.csv --values CD4,CD8b,CD3,CD8 --group grp":                            2000,
		"statcast_counts.csv --angles angle --count n":                              91,
		"as_saved/FocalMechanisms_Anzere.txt --angles Dip1":                         17,
		"as_saved/angelier_data.xlsx --angles dip":                                  141,
		"as_saved/angelier_data.txt --circular strike":                              38,
		"as_saved/Hydrochem.txt --parts H:TOC":                                      485,
	}
	labelled, err := filepath.Glob(filepath.Join(dir, "labelled", "*.csv"))
	if err != nil || len(labelled) == 0 {
		t.Fatalf("no labelled sets: %v", err)
	}
	for _, path := range labelled {
		table := readCSV(t, readText(t, path))
		rows["labelled/"+filepath.Base(path)+" --values "+strings.Join(table[0][:len(table[0])-1], ",")] = len(table) - 1
	}
	for fileAndFlags, want := range rows {
		t.Run(strings.Fields(fileAndFlags)[0], func(t *testing.T) {
			t.Parallel()
			path, status, stderr := fitCase(t, dir, fileAndFlags, "--warmup", "1", "--draws", "1", "--chains", "1")
			if status != exitDone {
				t.Fatalf("exit status %d: %s", status, stderr)
			}
			fit, err := stickbreak.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			if o := opaque.Get(fit.Data()); o.Len() != want || o.Warnings != nil {
				t.Errorf("%d rows with the warnings %q, want %d rows", o.Len(), o.Warnings, want)
			}
		})
	}
}
