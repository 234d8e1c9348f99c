package stickbreak

import (
	"strings"

	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
)

// A Rival is one of the models that are worth comparing on some data.
type Rival struct {
	// Name joins its kernel and mixing, as in "projected-gamma-dp".
	Name string
	// Bounded tells that it puts all its mass between 0 and 90 degrees, or on the orthant.
	Bounded bool
	// Data and Options are the arguments with which to [Fit] it.
	Data    Data
	Options Options
}

// Rivals returns, for one angle, the six models of the projected Gamma paper's Table 3, in its order.
// For several angles, directions or parts, it returns mixtures of the projected Gamma and of the logistic
// normal. They share the data, which are read once, and every option but Kernel and Mixing. With a
// Group, the mixtures are hierarchical. Rows with a missing part or coordinate are skipped, since the projected Gamma cannot take them.
func Rivals(data Data, opt Options) ([]Rival, error) {
	switch {
	case opt.Kind != Angles && opt.Kind != Directions && opt.Kind != Parts:
		return nil, input.Errorf("the rival models are for Options.Kind = Angles, Directions or Parts. For other data, make the fits and compare those")
	case len(opt.Given) > 0:
		return nil, input.Errorf("of the rival models, only the %s kernel takes Options.Given: make one fit with the covariates and one without, and compare those", kernel.LogisticNormalName)
	case opt.Kernel != "" || opt.Mixing != "":
		return nil, input.Errorf("the rival models have their own kernels and mixings: leave out Options.Kernel and Options.Mixing")
	case opt.PriorJSON != nil || oneOf("Options.Prior", opt.Prior, "", model.Default, model.Paper) != nil:
		return nil, input.Errorf(`one prior file cannot suit several kernels: set Options.Prior = "default" or Options.Prior = "paper"`)
	}
	spec, _, err := opt.specs()
	if err != nil {
		return nil, err
	}
	data.Format.CompleteRows = data.Format.CompleteRows || spec.Kind.ScaleFree()
	shared := data.readOnce(spec.Request())
	shared.Format = data.Format
	mixture := opt.nonparametric()
	rival := func(name string, mix mixing.Kind) Rival {
		opt := opt
		if opt.Kernel, opt.Mixing = name, string(mix); mix != mixture {
			opt.ExpectComponents = 0 // it is for the mixtures
		}
		return Rival{Name: name + "-" + opt.Mixing, Bounded: !findings.WholeCircle(name), Data: shared, Options: opt}
	}
	if opt.Kind != Angles || len(opt.Columns) > 1 || strings.Contains(opt.Columns[0], ":") { // which may be a run of them
		return []Rival{rival(kernel.ProjectedGammaName, mixture), rival(kernel.LogisticNormalName, mixture)}, nil
	}
	return []Rival{
		rival(kernel.ProjectedNormalName, mixture),
		rival(kernel.ProjectedNormalName, mixing.Single),
		rival(kernel.ProjectedGammaName, mixture),
		rival(kernel.ProjectedGammaName, mixing.Single),
		rival(kernel.TruncatedProjectedNormalName, mixture),
		rival(kernel.TruncatedVonMisesName, mixture),
	}, nil
}
