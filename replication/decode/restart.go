package decode

import (
	"errors"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// restarts are the restart points that have been read and not yet offered, oldest first.
type restarts []restart

type restart struct {
	from, at wal.LSN
	open     int // how many of the transactions that began before it have not ended
	// needs is how much must be confirmed: the point itself, and the ends of those transactions.
	needs wal.LSN
}

func (d *Decoder) restartPoint(r *logical.Record, at wal.LSN) error {
	point, err := logical.ReadRestartPoint(r.Body)
	if err != nil {
		return err
	}
	for xid, tx := range d.open {
		if _, listed := slices.BinarySearch(point.Open, xid); listed {
			continue
		}
		// It ended with no record that we read: it was rolled back below wal_level=logical.
		if tx.Streamed && tx.prepare == asOrdinary {
			err = errors.Join(err, d.Plugin.StreamAbort(&tx.Transaction, tx.XID, at, time.Time{}))
		}
		err = errors.Join(err, d.forget(xid, tx, at))
	}
	d.ageTables()
	d.restarts = append(d.restarts, restart{from: min(point.From, at), at: at, open: len(d.open), needs: at})
	return err
}

// ended notes the end of a transaction that began at first.
func (rs restarts) ended(first, end wal.LSN) {
	for i := len(rs) - 1; i >= 0 && rs[i].at > first; i-- {
		rs[i].open, rs[i].needs = rs[i].open-1, end
	}
}

// RestartLSN returns the newest position from which decoding can start again, for a slot that is confirmed up
// to a position. It returns 0 if that is none newer than at the last call.
func (d *Decoder) RestartLSN(confirmed wal.LSN) (from wal.LSN) {
	for len(d.restarts) > 0 && d.restarts[0].open == 0 && d.restarts[0].needs <= confirmed {
		from, d.restarts = d.restarts[0].from, d.restarts[1:]
	}
	return from
}
