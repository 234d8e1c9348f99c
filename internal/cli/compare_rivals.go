package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/slurm"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// compareRivals fits the rival models to the data in args, and reports on them.
func (a *app) compareRivals(args []string, analysis *analysisFlags, folder string, asJSON bool, out *output) error {
	if len(args) != 1 {
		return input.Errorf("with columns to fit, compare takes one data file, not %d arguments", len(args))
	}
	opt, err := analysis.options()
	if err != nil {
		return err
	}
	rivals, err := stickbreak.Rivals(a.data(args[0], analysis.format), opt)
	if err != nil {
		return err
	}
	*analysis.format = rivals[0].Data.Format  // for tasks that read the data themselves
	rivals[0].Options.Read = a.announceLosses // the models share their rows
	if folder != "" {
		if err := placeRivals(rivals, folder, out.force); err != nil {
			return err
		}
	}
	var fits []*stickbreak.Result
	if analysis.slurm.on {
		var models []slurm.Model
		for _, rival := range rivals {
			models = append(models, slurm.Model{Name: rival.Name, Options: rival.Options})
		}
		fits, err = a.fitOnSlurm(analysis, args[0], rivalsWork(args[0], folder, out), models...)
	} else {
		fits, err = a.fitRivals(rivals)
	}
	if err != nil {
		return err
	}
	return a.reportRivals(rivals, fits, asJSON, out)
}

// placeRivals gives each model an output in folder, and checks them all before any sampling.
func placeRivals(rivals []stickbreak.Rival, folder string, force bool) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return input.Errorf("cannot make the folder for --save: %w", err)
	}
	for i := range rivals {
		opt := &rivals[i].Options
		opt.Output, opt.Force = filepath.Join(folder, rivals[i].Name+fitExtension), force
		if err := store.CheckOutput(opt.Output, force); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) fitRivals(rivals []stickbreak.Rival) ([]*stickbreak.Result, error) {
	var fits []*stickbreak.Result
	for i, rival := range rivals {
		label, control := fmt.Sprintf("Model %d of %d", i+1, len(rivals)), rival.Options.Control
		if i > 0 && control.MaxTime > 0 && a.timeLeft(control.MaxTime) < -readingGrace {
			return nil, stoppedRivals(errOutOfTime, control)
		}
		// The models still to fit, and their scoring, have equal shares of the time that is left.
		shares := time.Duration(len(rivals) - i + 1)
		fit, interrupted, err := a.sample(label, control, func(ctx context.Context, c stickbreak.Control) (*stickbreak.Result, error) {
			if c.MaxTime > 0 {
				c.MaxTime = max(c.MaxTime/shares, time.Nanosecond)
			}
			return fitting(rival.Data, rival.Options)(ctx, c)
		})
		switch {
		case err != nil:
			return nil, err
		case interrupted:
			return nil, stoppedRivals(errInterrupted, control)
		case fit.CheckDraws() != nil:
			return nil, stoppedRivals(fmt.Errorf("%s's share of --max-time ran out before its chains had started", rival.Name), control)
		}
		a.note("%s fitted: %s", label, rival.Name)
		fits = append(fits, fit)
	}
	return fits, nil
}

// stoppedRivals says why the comparison was not made, and what is left of it.
func stoppedRivals(cause error, c stickbreak.Control) error {
	if c.Output == "" {
		return fmt.Errorf("%w. Nothing was saved: --save FOLDER keeps the fits", cause)
	}
	return &unfinishedError{fmt.Sprintf("%v. The fits so far are saved in %s: resume continues each, and compare ranks the files", cause, filepath.Dir(c.Output))}
}

// reportRivals writes the comparison, and returns an unfinishedError if automatic
// stopping left a model unconverged.
func (a *app) reportRivals(rivals []stickbreak.Rival, fits []*stickbreak.Result, asJSON bool, out *output) error {
	var unconverged []string
	var standings []stickbreak.Standing
	control := rivals[0].Options.Control
	err := a.await("Comparing", "scoring the models", control.MaxTime, func() (err error) {
		var named []stickbreak.NamedFit
		for i, rival := range rivals {
			named = append(named, stickbreak.NamedFit{Name: rival.Name, Result: fits[i]})
			if rival.Options.Draws == 0 && !fits[i].Diagnostics().Density {
				unconverged = append(unconverged, rival.Name)
			}
		}
		standings, err = stickbreak.Compare(named...)
		return err
	})
	if isStop(err) {
		return stoppedRivals(fmt.Errorf("%w while scoring the models", err), control)
	}
	if err != nil {
		return err
	}
	if asJSON {
		err = out.json(standings)
	} else {
		data := opaque.Get(fits[slices.IndexFunc(rivals, func(r stickbreak.Rival) bool { return r.Bounded })]).Data()
		scores, counts := rivalScores(standings), rivalCounts(fits)
		if slices.ContainsFunc(rivals, func(r stickbreak.Rival) bool { return !r.Bounded }) {
			asInPaper(&scores, &counts, rivals, standings)
		}
		sections := []document.Section{data, scores, counts}
		if out.toStdout() {
			sections = a.untold(sections)
		}
		err = out.text(document.Text(sections...))
	}
	if err == nil && unconverged != nil {
		return &unfinishedError{words.List(unconverged, listed) + " did not converge. With --save FOLDER the fits are kept: resume those, then compare the files"}
	}
	return err
}

func rivalScores(standings []stickbreak.Standing) document.Section {
	table := document.Section{
		Title: "Predictive scores of the models, best first (higher is better)", Names: 2,
		Table: [][]document.Cell{document.Cells("model", "kernel and mixing", "LPML", "difference", "se", "elpd_loo", "WAIC")},
	}
	for _, s := range standings {
		row := []string{strconv.Itoa(s.Index + 1), s.Fit}
		for _, x := range []stickbreak.Number{s.LPML, s.LPMLDiff, s.LPMLDiffSE, s.LOO, s.WAIC} {
			row = append(row, words.Fixed(float64(x), 1))
		}
		table.Table, table.Notes = append(table.Table, document.Cells(row...)), append(table.Notes, s.Remarks...)
	}
	return table
}

// asInPaper makes the two tables into the paper's Tables 3 and 4, which give each model's support.
func asInPaper(scores, counts *document.Section, rivals []stickbreak.Rival, standings []stickbreak.Standing) {
	supports := []string{"support"}
	for _, s := range standings {
		supports = append(supports, map[bool]string{true: "0° to 90°", false: "whole circle"}[rivals[s.Index].Bounded])
	}
	for i, support := range supports {
		scores.Table[i] = slices.Insert(scores.Table[i], scores.Names, document.Cells(support)...)
	}
	scores.Title, scores.Names, counts.Title = "Table 3. "+scores.Title, scores.Names+1, "Table 4. "+counts.Title
	scores.Notes = append(scores.Notes, "A model on the whole circle puts some mass outside 0° to 90°, where there can be no data.")
}

func rivalCounts(fits []*stickbreak.Result) document.Section {
	var names []string
	var counts []posterior.Distribution
	for i, fit := range fits {
		if opaque.Get(fit).Model.Mixing.Mixes() {
			names, counts = append(names, fmt.Sprintf("model %d", i+1)), append(counts, fit.Posterior().ComponentCount())
		}
	}
	return document.Section{Title: "Posterior probability of the number of occupied components", Table: findings.CountTable(names, counts)}
}
