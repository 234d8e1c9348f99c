// Package opaque lets a public type carry an internal value, which this module's
// packages can reach and its users cannot.
package opaque

import (
	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/model"
)

// A Box holds the value. A public type embeds it under an unexported alias.
type Box[T any] struct{ value T } //nolint:unused // the linter cannot follow a generic interface

func (b *Box[T]) slot() *T { return &b.value } //nolint:unused // the linter cannot follow a generic interface

// Get returns the value that a public type carries.
func Get[T any](holder interface{ slot() *T }) T { return *holder.slot() }

// Set gives a public type its value.
func Set[T any](holder interface{ slot() *T }, value T) { *holder.slot() = value }

// NewPosterior returns a *posterior.Posterior. That package sets it, so as to export no
// constructor whose arguments a user could not make.
var NewPosterior func(m *model.Model, chains [][]draw.Draw, threads int) any
