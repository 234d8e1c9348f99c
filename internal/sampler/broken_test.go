package sampler

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A fault is a plausible mistake in one move, and the test that must notice it. It names
// only functions, so that it survives the renaming of any variable.
type fault struct {
	name string
	// in is a file below internal and a function in it, and call a function that this one
	// calls. "Log#2" is its second call of Log.
	in, call string
	// wrong replaces that call. In it, {call} is the call, {f} its function, and {1} its first argument.
	wrong, test string
}

const (
	joint   = "TestJointDistribution/^"
	exact   = "TestExactPosteriors/^"
	counted = "TestCountedRowsHaveTheExactPosterior/^"
	// answers starts the name of a test in package posterior.
	answers = "../../posterior "

	dropped  = "0*{call}"
	believed = "{f}(0*({1}))" // for Accept
)

var faults = []fault{
	{"frozen rows lose their component", "state/finite.go Close", "int32", dropped, joint + "allocation$"},
	{"active components are missed", "move/activate.go Step", "breakSticks", "{f}(4*{1})", joint + "allocation$"},
	{"cells are labelled with the wrong chance", "rng/discrete.go Multinomial", "Binomial", "{f}({1}, 0.8*({2}))", joint + "allocation-cells$"},
	{"tables are not drawn", "mixing/hdp.go Update", "Tables", "min({call}, 1)", joint + "allocation-groups$"},

	{"a split ignores the choice of anchors", "move/splitmerge.go logSplitOdds", "logAnchorOdds", dropped, joint + "splitmerge$"},
	{"a merge ignores the allocation", "move/splitmerge.go merge", "allocate", dropped, joint + "splitmerge-groups$"},
	{"a split of intervals ignores the allocation", "move/splitmerge.go split", "allocate", dropped, joint + "splitmerge-intervals$"},
	{"a split forgets that it might have given up", "move/allocation.go allocate", "logGoOnChance", dropped, joint + "splitmerge-patience$"},
	{"an HDP's split ignores its weights", "mixing/hdp.go LogSplitOdds", "logBeta", dropped, joint + "splitmerge-groups$"},

	{"an atom's proposal is taken as flat", "move/laplace.go student", "logStudent", dropped, joint + "atoms$"},
	{"a funnel's second stage is taken as flat", "move/funnel.go proposeInStages", "stage#2", dropped, joint + "splitmerge-funnel$"},
	{"an atom ignores the rows in intervals", "move/laplace.go logPosterior", "logLikOfIntervals", dropped, joint + "atoms-cells$"},
	{"a conjugate atom has the wrong degrees of freedom", "kernel/niw.go DrawPosterior", "drawWishartFactor", "{f}({1}, 2+({2})/4, {3}, {4}, {5})", joint + "gaussian-single$"},

	{"a birth ignores its weight's proposal", "move/birth.go logWeightProposal", "Log#2", dropped, joint + "births$"},
	{"a birth ignores its guidance", "move/birth.go logGuidance", "LogAddExp", dropped, joint + "births-guided$"},
	{"a guided birth ignores the locations' prior", "move/birth.go logGuidance", "LogAtomFactor", dropped, joint + "births-shifted$"},
	{"a thinning forgets that few rows were picked", "state/thinning.go anchor", "Mul", "{f}({1}[:0], {2}, {3})", joint + "thin-births$"},
	{"a thinning forgets the rows that it did not pick", "state/thinning.go layOutPicks", "float64", "min({call}, 3)", joint + "thin-births$"},
	{"a death may anchor a component", "move/birth.go death", "Admits", "({call} || true)", joint + "thin-births$"},
	{"an anchored atom moves", "move/trajectory.go chooseMovers", "Anchored", "({call} && false)", joint + "thin-trajectories$"},
	{"a pair has no Jacobian", "move/pair.go logSplitOdds", "logPairJacobian", dropped, joint + "pairs$"},
	{"a top-level weight carries the groups with no Jacobian", "move/reweigh.go carry", "logCarryJacobian", dropped, joint + "reweighing$"},
	{"a reseated row ignores the components' sizes", "move/reseat.go reseat", "Appeal", "1+" + dropped, joint + "reseating$"},
	{"a walk on likeness has no Jacobian", "kernel/niw_collapsed.go walkCollapsedNu", "proposeNu", dropped, joint + "likeness$"},
	{"a reflection forgets the degrees of freedom that a row lacks", "kernel/niw_collapsed.go reflectWishartFactor", "float64", dropped, joint + "likeness-alike$"},
	{"a Gaussian's trajectory has the wrong measure", "kernel/affine.go LogInvariant", "power", "({call}-4)", joint + "trajectories-gaussian$"},
	{"a birth ignores its neighbourhood", "move/birth.go birth", "LogMembership", dropped, joint + "local-births$"},
	{"a shift is blind to the rows", "move/shift.go shift", "Accept", believed, joint + "shifts$"},
	{"a trajectory forgets the selection", "move/trajectory.go logDensity", "selectChance", "1+" + dropped, joint + "trajectories$"},
	{"a trajectory is always accepted", "move/trajectory.go Step", "Accept", believed, joint + "trajectories-rough$"},
	{"approximate bins are believed", "move/correction.go Step", "Accept", believed, joint + "cells-coarse$"},
	{"a latent value's walk has no Jacobian", "move/latent.go movePoint", "proposeAtBoundary", dropped, joint + "boxes$"},
	{"a latent value's draw has no Jacobian", "move/latent.go movePoint", "proposeInterior", dropped, joint + "boxes-gaussian$"},

	// The logistic normal, zeros and heaps.
	{"a logistic normal's means miss their centre", "kernel/niw.go DrawPosterior", "Axpy", "{f}({1}, 0.8, {3})", joint + "zeros$"},
	{"a zero's true value is drawn too widely", "kernel/normal.go Redraw", "Draw", "{f}({1}, {2}, 2*{3}, {4})", joint + "zeros$"},
	{"a leap keeps its place", "move/leap.go leap", "Weigh#2", "m.logMasses[to]+0*{f}({1}, nil)", joint + "leaps$"},
	{"a slide takes the means to vary as the rows do", "move/slide.go slide", "MeanLaw", "1+" + dropped, joint + "slides$"},
	{"a merge ignores its alignment", "move/splitmerge.go merge", "align", dropped, joint + "splitmerge-zeros$"},
	{"a row's step ignores the density", "move/ways.go untangle", "probability", "1+" + dropped, joint + "steps-cells$"},
	{"a heap's rows are not counted", "state/recording.go DrawChances", "Taken", "min({call}, 1)", joint + "heaps-groups$"},
	{"a point's step ignores its width", "move/ways.go logTarget", "Width", "(1+" + dropped + ")", joint + "steps-points$"},

	// Gaps and covariates.
	{"missing cells are drawn with the wrong covariance", "kernel/normal.go Redraw", "Normal", "1.5*{call}", joint + "missing$"},
	{"a missing cell's place is misread", "space/gaps.go openPlaceOf", "Sqrt", "(0.5+{call})", joint + "missing$"},
	{"a leap with gaps ignores the components' sizes", "move/leap.go propose", "Appeal", "(1+" + dropped + ")", joint + "missing-leaps-groups$"},
	{"a value beyond a limit is drawn too narrowly", "kernel/normal.go Redraw", "Draw", "{f}({1}, {2}, {3}/2, {4})", joint + "censored$"},
	{"a censored interval ends beside its limit", "space/sides.go Side", "coordinate#2", "0.4+{call}", joint + "censored-intervals$"},
	{"a roaming angle ignores its proposal", "move/roam.go logTarget", "Sum#2", dropped, joint + "missing-angles$"},
	{"a Gamma part beyond a limit has the wrong measure", "space/box.go placeRatios", "logOpenSlope", "({call}-dst[c])", joint + "censored-gamma-parts$"},
	{"a box forgets its covariates", "model/sides.go Open", "copy", "{f}({1}[:0], {2})", joint + "given-parts$"},
	{"weights ignore the covariates", "../posterior/given.go conditional", "At", dropped, answers + "TestConditionalAnswers"},
	{"a density is not divided by that of its covariates", "../posterior/given.go condition", "Axpy#2", "{f}({1}, 0, {3})", answers + "TestConditionalAnswers"},
	{"a group's urn does not bear on its covariates", "../posterior/seating.go scoreSeats", "without#2", "func() (float64, float64) { _, all := {call}; return urn * b.covariates.total[i], all }()", answers + "TestAConditionalScore"},
	{"a lone row's covariates keep their own component", "../posterior/leaveout.go logDensityWithout", "max#2", "b.covariates.total[i]+0*{call}", answers + "TestAConditionalScore"},
	{"an imputation ignores the row's other cells", "../posterior/complete.go weigh", "Log", "(-c.logMasses[k]+{call})", answers + "TestAnImputation"},

	// Counted rows.
	{"a conjugate atom ignores the counts", "state/moments.go startMoments", "Add", "{f}({1}, 1)", counted + "plane$"},
	{"a smooth atom ignores the counts", "move/laplace.go logPosterior", "Dot", "vec.Sum({2}[:len({1})])", counted + "angle-atoms$"},
	{"the moves without labels double the counts", "state/bins.go exactBins", "float64", "2*{call}", counted + "line-without-labels$"},
	{"points are missing from among the values", "state/marginal.go setNodes", "Col", "{call}[:0]", joint + "values-and-boxes$"},
	{"a Gaussian interval has no lower end", "kernel/gaussian.go logNormalMass", "Expm1", "(-1+" + dropped + ")", joint + "intervals-gaussian$"},
	{"anchors come from the first rows", "move/allocation.go pickAnchor", "Float64", "0.1*{call}", counted + "plane-splits$"},
	{"a cell's rows are allocated together", "move/allocation.go choose", "Binomial", "{1}*{f}(1, {2})", counted + "plane-splits$"},
	{"a merge of counts ignores the allocation", "move/splitmerge.go merge", "allocate", dropped, joint + "splitmerge-counts-groups$"},

	// The mistakes of the two papers.
	{"M counts sticks beyond the last occupied one", "sampler/paper/slice.go Step", "DrawGivenSticks", "{f}({1}+2, {2}, {3})", exact + "dp_pg_gamma$/paper"},
	{"the weights are drawn given the old gamma", "mixing/values.go drawTop", "drawGamma", "defer {call}", exact + "hdp_niw_gamma$/paper"},
}

// plant returns the path of the fault's file, and its text with the fault in it.
func (f fault) plant(t *testing.T) (path string, broken []byte) {
	file, function, _ := strings.Cut(f.in, " ")
	path = must(filepath.Abs(filepath.Join("..", file)))
	source := must(os.ReadFile(path))
	tree := must(parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution))
	text := func(from, to token.Pos) string { return string(source[from-tree.FileStart : to-tree.FileStart]) }
	callee, nth, _ := strings.Cut(f.call+"#1", "#")
	var calls []*ast.CallExpr
	ast.Inspect(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			return n.Name.Name == function
		case *ast.CallExpr:
			if strings.HasSuffix("."+text(n.Fun.Pos(), n.Fun.End()), "."+callee) {
				calls = append(calls, n)
			}
		}
		return true
	})
	i := must(strconv.Atoi(nth[:1])) - 1
	if i >= len(calls) {
		t.Fatalf("%s has no call %s", f.in, f.call)
	}
	call := calls[i]
	parts := []string{"{call}", text(call.Pos(), call.End()), "{f}", text(call.Fun.Pos(), call.Fun.End())}
	for i, argument := range call.Args {
		parts = append(parts, fmt.Sprintf("{%d}", i+1), text(argument.Pos(), argument.End()))
	}
	return path, []byte(text(tree.FileStart, call.Pos()) + strings.NewReplacer(parts...).Replace(f.wrong) + text(call.End(), tree.FileEnd))
}

// TestBrokenMovesAreCaught builds the package once with each fault, so it runs only on request.
func TestBrokenMovesAreCaught(t *testing.T) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			path, source := f.plant(t)
			if os.Getenv("STICKBREAK_BREAK_MOVES") == "" {
				t.Skip("set STICKBREAK_BREAK_MOVES=1 to run")
			}
			t.Parallel()
			dir := t.TempDir()
			broken, overlay := filepath.Join(dir, "broken.go"), filepath.Join(dir, "overlay.json")
			listing := must(json.Marshal(map[string]any{"Replace": map[string]string{path: broken}}))
			for name, text := range map[string][]byte{broken: source, overlay: listing} {
				if err := os.WriteFile(name, text, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			// A failure to build, or a crash, would prove nothing about the statistics.
			folder, test, notice := ".", f.test, "(z = "
			if name, elsewhere := strings.CutPrefix(f.test, answers); elsewhere {
				folder, test, notice = strings.TrimSpace(answers), name, ", want "
			}
			out, _ := exec.Command("go", "test", "-vet=off", "-overlay", overlay, "-run", test, folder).CombinedOutput()
			if !bytes.Contains(out, []byte(notice)) {
				t.Errorf("%s did not notice:\n%s", f.test, out)
			}
		})
	}
}
