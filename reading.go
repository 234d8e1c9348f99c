package stickbreak

import (
	"context"
	"fmt"
	"sync"

	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
)

// observe reads and checks the data. The readers take no context, so when ctx ends
// it is their input that fails.
func observe(ctx context.Context, data Data, spec space.Spec) (*space.Observations, error) {
	t, err := data.read(ctx, spec.Request())
	// What ended ctx may also have cut a pipe short, so the table cannot be trusted.
	if ctx.Err() != nil {
		return nil, fmt.Errorf("stopped while reading the data, so nothing was saved: %w", context.Cause(ctx))
	}
	if err != nil {
		return nil, err
	}
	return space.Observe(t, spec)
}

// readOnce returns data that are read, for req, by the first to use them.
func (d Data) readOnce(req table.Request) Data {
	var once sync.Once
	var t *table.Table
	var err error
	return Data{source: func(ctx context.Context, _ table.Request, _ Data) (*table.Table, error) {
		once.Do(func() { t, err = d.read(ctx, req) })
		return t, err
	}}
}
