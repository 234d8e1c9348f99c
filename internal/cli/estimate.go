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
positive. It ends with the differences in the clusters' weights.`,
		Example: `  stickbreak estimate leaves.sbfit --above 60 --quantiles 0.1,0.9
  stickbreak estimate leaves.sbfit --contrast oak,birch
  stickbreak estimate leaves.sbfit --zeniths 0,30,57.5 --leaf-types`,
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
	groups, by, level, out := addGroupChoice(command), addDivision(command), addLevel(flags), a.addOutput(command)
	groups.addContrast(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		fit, err := a.openDivided(out, by, args[0])
		if err != nil {
			return err
		}
		if q.Groups, err = groups.of(fit); err != nil {
			return err
		}
		estimates, err := fit.Posterior().Estimate(q, *level)
		if err != nil {
			return err
		}
		w := estimateWriter{output: out, names: fit.Data().Groups}
		if groups.contrasted() {
			if estimates, err = estimates.Contrast(q.Groups[0], q.Groups[1]); err != nil {
				return err
			}
			w.contrast = contrastName(fit, q.Groups)
		}
		for _, note := range opaque.Get(fit).EstimateNotes(q) {
			a.note("%s", note)
		}
		if *draws {
			if lines := fit.Info().Draws * len(fit.Info().Chains) * len(estimates.Quantities); lines > manyLines {
				a.note("Writing %s. --groups gives fewer.", words.Count(lines, "line"))
			}
			return w.draws(estimates)
		}
		if groups.contrasted() {
			return w.contrasts(fit, estimates.Quantities, q.Groups, *level)
		}
		return w.estimates(estimates.Quantities)
	}
	return command
}

// An estimateWriter writes quantities.
type estimateWriter struct {
	*output
	// names are those of the groups, and contrast, if there is one, stands for them all.
	names    []string
	contrast string
}

// header returns the names that say which quantity a row holds, between some others.
func (e estimateWriter) header(before []string, after ...string) []string {
	if e.names != nil {
		before = append(before, "group")
	}
	return slices.Concat(before, []string{"column", "quantity"}, after)
}

// labels returns the cells under those names for each quantity.
func (e estimateWriter) labels(quantities []posterior.Quantity) [][]string {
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

func (e estimateWriter) estimates(quantities []posterior.Quantity) error {
	return e.table(e.header(nil, "estimate", "lower", "upper"), func(w *table.Writer) error {
		for i, label := range e.labels(quantities) {
			w.Texts(label)
			endRow(w, quantities[i].Mean, quantities[i].Lower, quantities[i].Upper)
		}
		return nil
	})
}

func (e estimateWriter) contrasts(fit *stickbreak.Result, quantities []posterior.Quantity, pair []int, level float64) error {
	weights, err := fit.Partition().Contrast(pair[0], pair[1], level)
	if err != nil {
		return err
	}
	for k, weight := range weights {
		quantities = append(quantities, posterior.Quantity{Column: "cluster_" + strconv.Itoa(k+1), Name: "weight", Estimate: weight.Estimate, PPositive: weight.PPositive})
	}
	return e.table(e.header(nil, "estimate", "lower", "upper", "p_positive"), func(w *table.Writer) error {
		for i, label := range e.labels(quantities) {
			w.Texts(label)
			endRow(w, quantities[i].Mean, quantities[i].Lower, quantities[i].Upper, quantities[i].PPositive)
		}
		return nil
	})
}

func (e estimateWriter) draws(estimates *posterior.Estimates) error {
	labels := e.labels(estimates.Quantities)
	return e.table(e.header([]string{".chain", ".iteration"}, "estimate"), func(w *table.Writer) error {
		return estimates.Draws(func(chain, iteration int, values []float64) error {
			for i, value := range values {
				if math.IsNaN(value) {
					continue
				}
				w.Int(int64(chain + 1))
				w.Int(int64(iteration + 1))
				w.Texts(labels[i])
				endRow(w, value)
			}
			return nil
		})
	})
}
