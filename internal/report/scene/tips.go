package scene

import (
	"encoding/json"
	"slices"
)

// A Tip is what a page says of a point, when the pointer is near it or the keys reach it.
type Tip struct {
	At    Point
	Lines []string
}

// Say returns the tip with these lines.
func Say(at Point, lines ...string) Tip { return Tip{at, lines} }

// An Aim says which tip answers a pointer.
type Aim string

// The aims.
const (
	Nearest Aim = "nearest" // the nearest one, if that is close
	AlongX  Aim = "x"       // the nearest from side to side, at any height
)

// A series is the tips of one curve, cloud or row, in the order in which the keys visit them.
type series struct {
	box  Box
	aim  Aim
	tips []Tip
}

// Tips adds a series of tips, which answer a pointer in box.
func (s *Scene) Tips(box Box, aim Aim, tips ...Tip) {
	if tips = slices.DeleteFunc(tips, func(t Tip) bool { return t.At.unplaced() }); len(tips) > 0 {
		s.series = append(s.series, series{box, aim, tips})
	}
}

// A Phrasebook numbers the lines of all the tips on a page. One row is a dot in many panels
// and layouts, so this makes it affordable for every dot to have a tip. The zero value is empty.
type Phrasebook struct {
	Lines   []string
	numbers map[string]int
}

func (b *Phrasebook) number(line string) int {
	n, known := b.numbers[line]
	if !known {
		if n = len(b.Lines); n == 0 {
			b.numbers = map[string]int{}
		}
		b.Lines, b.numbers[line] = append(b.Lines, Clean(line)), n
	}
	return n
}

// tipsJSON lists the series, each with its box, its aim and its tips. A tip is its x and y, and then the numbers of its lines.
func (s *Scene) tipsJSON(book *Phrasebook) ([]byte, error) {
	type encoded struct {
		Box  [4]float64  `json:"box"`
		Aim  Aim         `json:"aim"`
		Tips [][]float64 `json:"tips"`
	}
	all := make([]encoded, len(s.series))
	for i, one := range s.series {
		all[i] = encoded{Box: [4]float64{tenths(one.box.X), tenths(one.box.Y), tenths(one.box.W), tenths(one.box.H)}, Aim: one.aim}
		for _, tip := range one.tips {
			numbers := []float64{tenths(tip.At.X), tenths(tip.At.Y)}
			for _, line := range tip.Lines {
				numbers = append(numbers, float64(book.number(line)))
			}
			all[i].Tips = append(all[i].Tips, numbers)
		}
	}
	return json.Marshal(all)
}
