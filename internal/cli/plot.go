package cli

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/report"
)

func (a *app) plotCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plot FIT... [KIND]",
		Short: "Draw one figure as SVG, PNG or PDF",
		Long: `Draw one figure, in the format of the output's extension: .svg, .png or .pdf. With no
KIND, draw the best one for the data. Several fits of the same data are drawn side by side.

  given         each column against each covariate, with its distribution there
  density       histogram with the density, its band and its modes; or each column's
  rose          the same round a circle, for circular and axial data
  contour       contours over the data: two angles, two values or three directions
  octant        the same on the sphere: two angles or three directions
  ternary       the same in a triangle: three parts
  pairs         each pair of columns, by cluster
  groups        a panel for each group
  estimates     each group's means, with intervals
  overlay       the groups' densities on one axis
  distances     the distance between each two groups
  weights       each cluster's weight in each group, with intervals
  clusters      how many clusters and components there are
  coclustering  the probability that two rows share a cluster
  check         the data against data simulated from the fit
  trace, rank   whether the chains agree`,
		Example: `  stickbreak plot leaves.sbfit -o leaves.pdf
  stickbreak plot leaves.sbfit groups -o species.png
  stickbreak plot angles.sbfit density --truth 4.1 -o figure2.svg`,
		Args: arguments(true, "FIT"),
	}
	var opt report.PlotOptions
	flags := command.Flags()
	flags.StringVar(&opt.Group, "group", "", "draw only the group `NAME`")
	flags.StringSliceVar(&opt.Columns, "columns", nil, "draw the columns `NAMES` (default: those that best separate the clusters)")
	flags.Var(positive{&opt.Width}, "width", "lay it out `PIXELS` wide; 720, the default, is 7 inches in a PDF, and 340 suits one column of a journal")
	pictures := a.addPictures(command, "the names of FIT and KIND with .svg")
	command.RunE = func(_ *cobra.Command, args []string) error {
		name := fitName(args[0])
		if last := args[len(args)-1]; len(args) > 1 && isKind(last) {
			args, opt.Kind, name = args[:len(args)-1], report.Kind(last), name+"-"+last
		}
		if pictures.path = cmp.Or(pictures.path, name+".svg"); !pictures.toStdout() {
			if opt.Format = report.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(pictures.path), "."))); opt.Format == "" {
				return input.Errorf("the output %s has no extension to give its format: end it with .svg, .png or .pdf", pictures.path)
			}
		}
		return a.plot(args, pictures, opt)
	}
	return command
}

// isKind tells a KIND, perhaps misspelt, from the path of a further fit.
func isKind(arg string) bool {
	return !strings.ContainsAny(arg, "."+string(os.PathSeparator)) && !isFit(arg)
}

func (a *app) plot(paths []string, pictures *pictureFlags, opt report.PlotOptions) error {
	fits, truth, err := pictures.open(paths)
	if err != nil {
		return err
	}
	opt.Truth = truth
	var unprintable []string
	err = a.writePicture(pictures.output, func(w io.Writer) (err error) {
		unprintable, err = report.Plot(w, opt, fits...)
		return err
	})
	if err != nil {
		return err
	}
	if len(unprintable) > 0 {
		a.warn("Warning: the built-in font lacks some characters of %s, so they show as boxes. An .svg output has them.", words.List(unprintable, listed))
	}
	for i, fit := range fits {
		if !fit.Diagnostics().Density {
			a.warnUnconverged("Warning: %s has not converged, so the figure is rough.", paths[i])
		}
	}
	return nil
}
