package standby

import (
	"context"
	"fmt"

	"github.com/pgcalf/pgcalf/storage/wal"
)

// fetchForSlots fetches, whenever there is need, the log that the primary's logical slots need from
// before this server's begins. Copies of them can then be kept.
func (r *receiver) fetchForSlots(ctx context.Context) {
	for tried := ^wal.LSN(0); ctx.Err() == nil; {
		_, _, changed := r.requests()
		if wanted := r.engine.Slots().Wanted(); wanted != 0 && wal.SegmentStart(wanted) != tried {
			tried = wal.SegmentStart(wanted)
			if err := guarded(func() error { return r.fetchOlder(ctx, tried) }); err != nil && ctx.Err() == nil {
				r.logger.Warn("could not fetch the log that a logical slot needs after a failover", "from", wal.FormatLSN(wanted), "error", err)
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// fetchOlder has a connection of its own, so that no commit waits for it.
func (r *receiver) fetchOlder(ctx context.Context, from wal.LSN) error {
	log := r.engine.Log()
	conn, err := r.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, _, err := conn.Start(ctx, fmt.Sprintf("START_REPLICATION %s TIMELINE %d", wal.FormatLSN(from), log.History().Timeline), r.timing)
	if stream == nil {
		return err
	}
	defer stream.Close()
	var pending []byte
	return log.Prepend(from, func(start wal.LSN) ([]byte, error) {
		for len(pending) < wal.SegmentSize {
			message, err := stream.Receive()
			if err != nil {
				return nil, err
			}
			if message.Data != nil && message.Start != start+wal.LSN(len(pending)) {
				return nil, errInvalidResponse()
			}
			pending = append(pending, message.Data...)
		}
		segment := pending[:wal.SegmentSize]
		pending = pending[wal.SegmentSize:]
		return segment, nil
	}, r.engine.Slots().CopyAgain)
}
