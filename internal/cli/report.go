package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/report"
)

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report FIT...",
		Short: "Write the findings, figures and methods as one HTML page",
		Long: `Write one HTML file that needs no network: the findings and the verdict in plain words,
the figures, the tables, the diagnostics and a methods paragraph. Several fits of the
same data are compared side by side, and the best is reported in full.`,
		Example: `  stickbreak report leaves.sbfit -o leaves.html
  stickbreak report single.sbfit mixture.sbfit -o comparison.html`,
		Args: arguments(true, "FIT"),
	}
	pictures := a.addPictures(command, "FIT's name with .html")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if pictures.path == "" {
			pictures.path = fitName(args[0]) + ".html"
			if !pictures.force && !freeForReport(pictures.path) {
				return input.Errorf("%s exists, and is not a stickbreak report: choose another name with -o, or replace it with --force", pictures.path)
			}
		}
		fits, truth, err := pictures.open(args)
		if err != nil {
			return err
		}
		return a.writeReport(pictures.output, report.Options{Truth: truth}, fits...)
	}
	return command
}

func (a *app) writeReport(out *output, opt report.Options, fits ...report.Fit) error {
	return a.writePicture(out, func(w io.Writer) error { return report.Write(w, opt, fits...) })
}

func (a *app) writePicture(out *output, content func(io.Writer) error) error {
	err := out.write(content)
	if err == nil && !out.toStdout() && a.caller == nil {
		a.note("Wrote %s", out.path)
	}
	return err
}

// pictureFlags are those that report and plot share.
type pictureFlags struct {
	*output
	by    *division
	truth string
}

func (a *app) addPictures(command *cobra.Command, defaultName string) *pictureFlags {
	p := &pictureFlags{output: a.addOutput(command), by: addDivision(command)}
	command.Flags().Lookup("output").Usage = "write to `FILE`, or - for stdout (default: " + defaultName + ", in this folder)"
	command.Flags().StringVar(&p.truth, "truth", "", "also draw the true density of `MODEL`: an example from 4.1 to 4.5, or a JSON file as for simulate")
	return p
}

// open checks the output, and reads the fits and the true mixture if there is one.
func (p *pictureFlags) open(paths []string) (fits []report.Fit, truth *stickbreak.Mixture, err error) {
	if fits, err = p.openFits(paths, p.truth); err != nil {
		return nil, nil, err
	}
	for i, path := range paths {
		if fits[i].Result, err = p.by.apply(fits[i].Result); err != nil {
			return nil, nil, err
		}
		// Fits of one name in different folders go by their paths.
		if !slices.ContainsFunc(paths, func(other string) bool { return other != path && fitName(other) == fitName(path) }) {
			fits[i].Name = fitName(path)
		}
	}
	switch {
	case p.truth == "":
	case strings.Trim(p.truth, "0123456789.") == "":
		truth, err = loadMixture(p.truth, "")
	default:
		truth, err = loadMixture("", p.truth)
	}
	return fits, truth, err
}

func fitName(path string) string { return strings.TrimSuffix(filepath.Base(path), fitExtension) }

// checkReport refuses, before any sampling, a report that could not be written or that
// would take the place of anything but an earlier report. --force is for the fit alone.
func checkReport(path, fit string, inputs ...string) error {
	if path == "" {
		return nil
	}
	// The fit may not exist yet, so the folders are compared, and then the names in them.
	sameFolder := store.SameFile(filepath.Dir(path), filepath.Dir(fit))
	if path == "-" || sameFolder && strings.EqualFold(filepath.Base(path), filepath.Base(fit)) {
		return input.Errorf("--report needs a file of its own, such as --report %s", words.ShellPath(fitName(fit)+".html"))
	}
	if slices.ContainsFunc(inputs, func(input string) bool { return store.SameFile(path, input) }) || isFit(path) {
		return input.Errorf("--report %s would replace an input or a fit: choose another name", path)
	}
	if !freeForReport(path) {
		return input.Errorf("--report %s would replace a file that is not a stickbreak report: choose another name, or delete the file", path)
	}
	return store.CheckOutput(path, true)
}

// The report of every release starts with reportStart, and its title ends with reportTitle.
const (
	reportStart = "<!doctype html>"
	reportTitle = " · stickbreak report</title>"
)

// freeForReport reports whether writing to path would lose nothing but an earlier report.
func freeForReport(path string) bool {
	if !isRegular(path) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const titleWithin = 1 << 16
	head, err := io.ReadAll(io.LimitReader(file, titleWithin))
	return err == nil && (len(head) == 0 || bytes.HasPrefix(head, []byte(reportStart)) && bytes.Contains(head, []byte(reportTitle)))
}

// alsoReport writes the report of a fit that was just sampled.
func (a *app) alsoReport(path string, page *bytes.Buffer) error {
	return a.writePicture(&output{path: path}, func(w io.Writer) error {
		if _, err := page.WriteTo(w); err != nil {
			return err
		}
		// Hours may have passed since checkReport, and this is the last moment before the file is replaced.
		if !freeForReport(path) {
			return input.Errorf("%s is now a file that is not a stickbreak report, so it is kept. The fit is saved: give it to `stickbreak report`, with another name after -o", path)
		}
		return nil
	})
}
