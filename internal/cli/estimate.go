package cli

import (
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

func (a *app) estimateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "estimate FIT",
		Short: "Write each group's mean, spread, quantiles, shares and modes",
		Long: `Write CSV with each column's mean, standard deviation, median and modes, and their
credible intervals: for all the rows, as the group "all", and for each group. For circular
and axial data the mean is a direction, and an interval that runs across the wrap has
lower above upper. Parts count as proportions, and also get their geometric centre.

--contrast gives one group less another, with the probability that the difference is
positive. It ends with the differences in the clusters' weights.

For a fit with covariates, --at answers at the values in each row of a file. If that has
the group column, each row is answered for its own group.`,
		Example: `  stickbreak estimate leaves.sbfit --above 60 --quantiles 0.1,0.9
  stickbreak estimate leaves.sbfit --contrast oak,birch
  stickbreak estimate leaves.sbfit --zeniths 0,30,57.5 --leaf-types
  stickbreak estimate soil.sbfit --at depths.csv`,
		Args: arguments(false, "FIT"),
	}
	var q posterior.Question
	flags := command.Flags()
	flags.Var(numberList{&q.Above}, "above", "add the share beyond `X`; X,Y,… gives one threshold for each column")
	flags.Var(numberList{&q.Between}, "between", "add the share from one value to another, as `X,Y`; on a circle it may run across the wrap")
	flags.Var(numberList{&q.Quantiles}, "quantiles", "add the quantiles of the probabilities `P,…`")
	flags.Var(numberList{&q.Zeniths}, "zeniths", "for leaf angles: add the projection function G at the view zenith `ANGLES`")
	flags.BoolVar(&q.LeafTypes, "leaf-types", false, "for leaf angles: add the probability that each of de Wit's types is the nearest")
	draws := flags.Bool("draws", false, "write each draw's values")
	at := flags.String("at", "", "answer at the covariates in each row of `FILE`, or - for stdin")
	groups, by, level, format, out := addGroupChoice(command), addDivision(command), addLevel(flags), addFormat(flags), a.addOutput(command)
	groups.addContrast(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openDivided(out, by, args[0], *at)
		if err != nil {
			return err
		}
		if q.Groups, err = groups.of(fit); err != nil {
			return err
		}
		w := estimateWriter{output: out, names: fit.Data().Groups}
		if w.standpoints, err = a.standpointsIn(fit, *at, format); err != nil {
			return err
		}
		if groups.contrasted() {
			w.contrast = contrastName(fit, q.Groups)
		}
		lines, err := w.answer(q, *level)
		if err != nil {
			return err
		}
		for _, note := range opaque.Get(fit).EstimateNotes(q) {
			a.note("%s", note)
		}
		if *draws {
			if lines *= fit.Info().Draws * len(fit.Info().Chains); lines > manyLines {
				a.note("Writing %s. --groups gives fewer.", words.Count(lines, "line"))
			}
			return w.draws()
		}
		if groups.contrasted() && *at == "" {
			if err := w.addWeights(fit, q.Groups, *level); err != nil {
				return err
			}
		}
		return w.estimates()
	}
	return command
}

// An estimateWriter writes quantities.
type estimateWriter struct {
	*output
	// names are those of the groups, and contrast, if there is one, stands for them all.
	names    []string
	contrast string
	// answers has one for each standpoint.
	standpoints []standpoint
	answers     []*posterior.Estimates
}

// answer asks the question at each standpoint, and returns the number of quantities.
func (e *estimateWriter) answer(q posterior.Question, level float64) (quantities int, err error) {
	for _, s := range e.standpoints {
		asked := q
		if q.Groups == nil {
			asked.Groups = s.groups
		}
		estimates, err := s.Estimate(asked, level)
		if err == nil && e.contrast != "" {
			estimates, err = estimates.Contrast(q.Groups[0], q.Groups[1])
		}
		if err != nil {
			return 0, err
		}
		e.answers, quantities = append(e.answers, estimates), quantities+len(estimates.Quantities)
	}
	return quantities, nil
}

// header returns the names that say which quantity a line holds, and then those of its figures.
func (e *estimateWriter) header(figures ...string) []string {
	names := append([]string{"column", "quantity"}, figures...)
	if e.names != nil {
		names = slices.Insert(names, 0, "group")
	}
	return e.standpoints[0].header(names...)
}

// labels returns the cells under those names for each quantity.
func (e *estimateWriter) labels(quantities []posterior.Quantity) [][]string {
	all, labels := wholeName, make([][]string, len(quantities))
	for slices.Contains(e.names, all) {
		all = "(" + all + ")"
	}
	for i, q := range quantities {
		switch {
		case e.contrast != "":
			labels[i] = []string{e.contrast}
		case e.names != nil && q.Group == posterior.Pooled:
			labels[i] = []string{all}
		case e.names != nil:
			labels[i] = []string{e.names[q.Group]}
		}
		labels[i] = append(labels[i], q.Column, q.Name)
	}
	return labels
}

// addWeights ends a contrast with the differences in the clusters' weights.
func (e *estimateWriter) addWeights(fit *stickbreak.Result, pair []int, level float64) error {
	weights, err := fit.Partition().Contrast(pair[0], pair[1], level)
	for k, weight := range weights {
		e.answers[0].Quantities = append(e.answers[0].Quantities,
			posterior.Quantity{Column: "cluster_" + strconv.Itoa(k+1), Name: "weight", Estimate: weight.Estimate, PPositive: weight.PPositive})
	}
	return err
}

func (e *estimateWriter) estimates() error {
	figures := []string{"estimate", "lower", "upper"}
	if e.contrast != "" {
		figures = append(figures, "p_positive")
	}
	return e.table(e.header(figures...), func(w table.Sink) error {
		for n, s := range e.standpoints {
			quantities := e.answers[n].Quantities
			for i, label := range e.labels(quantities) {
				s.begin(w)
				w.Texts(label)
				s.end(w, []float64{quantities[i].Mean, quantities[i].Lower, quantities[i].Upper, quantities[i].PPositive}[:len(figures)]...)
			}
		}
		return nil
	})
}

func (e *estimateWriter) draws() error {
	return e.table(append([]string{".chain", ".iteration"}, e.header("estimate")...), func(w table.Sink) error {
		for n, s := range e.standpoints {
			labels := e.labels(e.answers[n].Quantities)
			err := e.answers[n].Draws(func(chain, iteration int, values []float64) error {
				for i, value := range values {
					if math.IsNaN(value) {
						continue
					}
					w.Int(int64(chain + 1))
					w.Int(int64(iteration + 1))
					s.begin(w)
					w.Texts(labels[i])
					s.end(w, value)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
