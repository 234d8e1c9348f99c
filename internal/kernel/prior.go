package kernel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/stickbreak/stickbreak/internal/space"
)

// A describedPrior can state itself in words.
type describedPrior interface {
	Prior
	fmt.Stringer
}

// A published kernel has a base measure from the literature, whose settings a user may replace.
type published interface {
	paperPrior(base json.RawMessage, s *space.Space) (describedPrior, error)
}

// DefaultPrior returns the kernel's default base measure, centred and scaled on the
// sample. Like every prior here, it prints as a description of itself.
func DefaultPrior(k Kernel, s Sample) Prior { return k.(family).defaultPrior(s) }

// PaperPrior returns the kernel's published base measure, with any settings in the
// JSON object base, which is in the units of sp. A kernel without one gets its default.
func PaperPrior(k Kernel, base json.RawMessage, sp *space.Space, s Sample) (Prior, error) {
	if p, ok := k.(published); ok {
		return p.paperPrior(base, sp)
	}
	if base != nil {
		return nil, errors.New("only the projected-gamma and gaussian kernels take one: remove it")
	}
	return DefaultPrior(k, s), nil
}

// DecodeStrict reads JSON over the defaults in v. A mistyped name is an error, as
// it would otherwise leave a default in force unnoticed.
func DecodeStrict(text []byte, v any) error {
	if text == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more text after the closing brace")
	}
	return nil
}

func (k projectedGamma) paperPrior(base json.RawMessage, _ *space.Space) (describedPrior, error) {
	settings := struct{ Alpha, Beta gammaLaw }{gammaLaw{1, 0.05}, gammaLaw{1, 0.05}}
	if err := DecodeStrict(base, &settings); err != nil {
		return nil, fmt.Errorf(`%w (a projected Gamma base has "alpha" and "beta", each with a "shape" and a "rate")`, err)
	}
	if min(settings.Alpha.Shape, settings.Alpha.Rate, settings.Beta.Shape, settings.Beta.Rate) <= 0 {
		return nil, errors.New("every shape and rate must be above 0")
	}
	return newGammaBase(k, settings.Alpha, settings.Beta), nil
}

const logTwoPi = 1.8378770664093453

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// wrap reduces an angle to [−π, π].
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }
