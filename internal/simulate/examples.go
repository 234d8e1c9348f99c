package simulate

import (
	"embed"

	"github.com/stickbreak/stickbreak/internal/input"
)

//go:embed examples/*.json
var examples embed.FS

// Example returns the mixture of the projected Gamma paper's Example "4.1" to "4.5".
// Its Rows is the paper's sample size.
func Example(name string) (*Mixture, error) {
	document, err := examples.ReadFile("examples/" + name + ".json")
	if err != nil {
		return nil, input.Errorf("there is no example %q: give 4.1, 4.2, 4.3, 4.4 or 4.5", name)
	}
	return Parse(document)
}
