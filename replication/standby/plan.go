package standby

import (
	"context"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// The files in a data directory that ask for recovery: as a standby, or from the archive.
const (
	SignalFile         = "standby.signal"
	RecoverySignalFile = "recovery.signal"
)

// Plan says where recovery finds the log besides pg_wal and the primary, and where it ends. With the
// zero Plan it ends at the end of pg_wal, or on a standby at promotion.
type Plan struct {
	Archive Archive // may be nil
	Target  Target  // may be nil
	// Action is what happens at the target.
	Action Action
	// Timeline is the one to recover along: LatestTimeline, CurrentTimeline or a number.
	Timeline wal.Timeline
}

// The values of Plan.Timeline that are not numbers.
const (
	LatestTimeline  wal.Timeline = 0
	CurrentTimeline wal.Timeline = 1<<32 - 1
)

// Archive is a store of segments and history files.
type Archive interface {
	// Fetch returns the contents of a file, or fs.ErrNotExist. Any other error ends recovery.
	Fetch(ctx context.Context, name string) ([]byte, error)
	// Restarted follows each restart point, and names the oldest segment that recovery still needs.
	Restarted(ctx context.Context, oldest string)
	// Ended follows the promotion.
	Ended(ctx context.Context, oldest string)
}

// Target is a place in the log.
type Target interface {
	// Judge is asked about each record, in order, before it is replayed. The reason for a stop
	// goes into the server's log and the new timeline's history, as in "before transaction 7".
	Judge(storage.Point) (verdict Verdict, reason string)
	// Immediate reports whether the target is the checkpoint that recovery starts from, which is
	// consistent by itself.
	Immediate() bool
}

// Verdict says whether a record is the target.
type Verdict uint8

// The verdicts.
const (
	Continue Verdict = iota
	StopBefore
	StopAfter
)

// Action is recovery_target_action.
type Action uint8

// The actions.
const (
	Pause Action = iota
	Promote
	Shutdown
)
