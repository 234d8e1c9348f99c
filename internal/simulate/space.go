package simulate

import "github.com/stickbreak/stickbreak/internal/space"

// Space says what the mixture's columns are.
func (m *Mixture) Space() space.Space { return m.space }
