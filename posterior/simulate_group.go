package posterior

import "slices"

// SimulateGroup draws n rows from one group's predictive, and returns them by [column][row].
func (p *Posterior) SimulateGroup(group, n int, seed uint64) ([][]float64, error) {
	if err := p.checkGroups(group); err != nil {
		return nil, err
	}
	if err := p.checkSimulated(1, n); err != nil {
		return nil, err
	}
	groups := slices.Repeat([]int32{int32(group)}, n)
	return p.sample(p.mixtures(simulateDraws), n, groups, seed, streamSimulate, 0).Values, nil
}
