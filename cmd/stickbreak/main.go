// Stickbreak fits Bayesian nonparametric mixtures to angles, directions,
// compositions and real measurements. Run `stickbreak help` for its commands.
package main

import (
	"os"

	"github.com/stickbreak/stickbreak/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
