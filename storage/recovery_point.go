package storage

import (
	"time"

	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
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

	decodable bool
}

// pointOf leaves it to replay to find a record malformed.
func pointOf(record wal.Record) Point {
	p, data := Point{Start: record.Start, End: record.End}, record.Data
	if logical.Is(data) {
		envelope, _ := logical.Parse(data)
		if data = envelope.Ordinary; envelope.Kind == logical.Commit || envelope.Kind == logical.Abort {
			end, _ := logical.ReadEnd(envelope.Body)
			p.Time, p.decodable = end.Time, end.Decodable
		}
	}
	r := wire.NewReader(data)
	kind := r.Uint()
	switch p.XID = r.Uint(); recordKind(kind) {
	case recordCommit:
		p.Kind = PointCommit
	case recordAbort:
		p.Kind = PointAbort
	case recordRestorePoint:
		readRef(r)
		p.Kind = PointNamed
		p.Time, p.Name = readRestorePoint(r)
	}
	return p
}
