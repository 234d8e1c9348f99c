package stickbreak

import (
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
)

// A Rival is one of the six models for an angle between 0 and 90 degrees that Table 3
// of the projected Gamma paper compares.
type Rival struct {
	// Name joins its kernel and mixing, as in "projected-gamma-dp".
	Name string
	// Bounded tells that it puts all its mass between 0 and 90 degrees.
	Bounded bool
	// Data and Options are the arguments with which to [Fit] it.
	Data    Data
	Options Options
}

// Rivals returns the six models in the paper's order. They share the data, which are
// read once, and every option but Kernel and Mixing. With a Group, the four mixtures
// are hierarchical.
func Rivals(data Data, opt Options) ([]Rival, error) {
	switch {
	case opt.Kind != Angles || len(opt.Columns) != 1:
		return nil, input.Errorf("the six models are for one angle: name one column with Options.Kind = Angles. For other data, make the fits and compare those")
	case opt.Kernel != "" || opt.Mixing != "":
		return nil, input.Errorf("the six models have their own kernels and mixings: leave out Options.Kernel and Options.Mixing")
	case opt.PriorJSON != nil || oneOf("Options.Prior", opt.Prior, "", model.Default, model.Paper) != nil:
		return nil, input.Errorf(`one prior file cannot suit six kernels: set Options.Prior = "default" or Options.Prior = "paper"`)
	}
	spec, _, err := opt.specs()
	if err != nil {
		return nil, err
	}
	shared := data.readOnce(spec.Request())
	mixture := opt.nonparametric()
	rival := func(name string, mix mixing.Kind) Rival {
		opt := opt
		if opt.Kernel, opt.Mixing = name, string(mix); mix != mixture {
			opt.ExpectComponents = 0 // it is for the four mixtures
		}
		return Rival{Name: name + "-" + opt.Mixing, Bounded: !findings.WholeCircle(name), Data: shared, Options: opt}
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
