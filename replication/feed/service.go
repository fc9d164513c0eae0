package feed

import (
	"context"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// Service is session.Decoding.
type Service struct{}

// CheckPlugin fails unless there is an output plugin with the name.
func (Service) CheckPlugin(name string) error {
	_, err := findPlugin(name)
	return err
}

// AdvanceSlot reads the log only to learn where the slot can restart.
func (Service) AdvanceSlot(ctx context.Context, s *session.Session, held *slot.Slot, to wal.LSN) (err error) {
	f := start(s, held, nil, held.State().Confirmed)
	defer f.stop()
	for more := true; more; {
		if more, err = f.Step(ctx, to); err != nil {
			return err
		}
	}
	return f.Confirm(to)
}
