// Package store reads and writes fit files, and exports draws for other programs.
// docs/fit-format.md describes the format.
package store

import (
	"encoding/binary"
	"errors"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
)

// A Fit is everything that a fit file holds.
type Fit struct {
	// Program is the version of the program that last sampled or merged it.
	Program string
	// Commands holds the arguments of each command that made it, oldest first.
	Commands [][]string
	// Model holds the data and the choice of kernel, mixing, prior and sampler.
	Model *model.Model
	Run   *run.Run
	// Edition is the file that it was opened from or last saved to. It is not stored.
	Edition Edition
}

// The types below are the schema: their field names, and those of the types they
// reach, are the keys on disk. Readers ignore unknown keys and leave absent ones
// zero, so a field may be added. To rename or retype one takes a new Version.

// A head is the first item. Chains chainHeads follow it.
type head struct {
	Program                 string
	Commands                [][]string
	Data                    *space.Observations
	Model                   model.Spec
	Plan                    run.Plan
	Outcome                 run.Outcome
	BudgetFrom, DensityWork float64
	Chains                  int
}

// A chainHead is followed by Draws drawItems.
type chainHead struct {
	Index, Sweeps int
	Work          float64
	Provisional   bool
	State         *sampler.Snapshot
	Draws         int
}

// A drawItem is a draw.Draw with its arrays packed, since they are most of a file.
type drawItem struct {
	Sweep                int
	LogLik, Gamma, Alpha float64
	Hyper, Params        packed[float64]
	Sizes                []int64
	Sole                 []int32
	Weights              packed[float64]
	GroupWeights         packed[float32]
	Present              packed[bool]
	Probes               packed[float64]
}

func packDraw(d *draw.Draw) drawItem {
	return drawItem{d.Sweep, d.LogLik, d.Gamma, d.Alpha, d.Hyper, d.Params, d.Sizes, d.Sole, d.Weights, d.GroupWeights, d.Present, d.Probes}
}

func (d *drawItem) unpack() draw.Draw {
	return draw.Draw{
		Sweep: d.Sweep, LogLik: d.LogLik, Gamma: d.Gamma, Alpha: d.Alpha, Hyper: d.Hyper, Params: d.Params,
		Sizes: d.Sizes, Sole: d.Sole, Weights: d.Weights, GroupWeights: d.GroupWeights, Present: d.Present, Probes: d.Probes,
	}
}

// packed is an array that is stored as one string of little-endian bytes.
type packed[T float64 | float32 | bool] []T

func (p packed[T]) MarshalBinary() ([]byte, error) {
	return binary.Append([]byte{}, binary.LittleEndian, []T(p))
}

func (p *packed[T]) UnmarshalBinary(data []byte) error {
	var element T
	size := binary.Size(element)
	if len(data)%size != 0 {
		return errors.New("an array ends within a number")
	}
	if len(data) == 0 {
		return nil
	}
	*p = make([]T, len(data)/size)
	_, err := binary.Decode(data, binary.LittleEndian, []T(*p))
	return err
}
