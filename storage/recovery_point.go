package storage

import (
	"time"

	"github.com/pgcalf/pgcalf/storage/wal"
)

// PointKind is what a log record means to a recovery target.
type PointKind uint8

// The kinds of points.
const (
	PointChange PointKind = iota
	PointCommit
	PointAbort
	PointNamed // of pg_create_restore_point
)

// Point describes the record that recovery is about to replay.
type Point struct {
	Start, End wal.LSN
	Kind       PointKind
	XID        uint64
	Time       time.Time // of a commit or a named point; zero if it has none
	Name       string    // of a named point
}
