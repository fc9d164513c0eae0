package pgcalf

import (
	"cmp"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Operation is what a [Change] does, as SQL calls it.
type Operation string

// The operations.
const (
	Insert   Operation = "INSERT"
	Update   Operation = "UPDATE"
	Delete   Operation = "DELETE"
	Truncate Operation = "TRUNCATE"
)

// Change is a change to one row, or the truncation of one table. The program may keep it.
type Change struct {
	Operation     Operation
	Schema, Table string

	// New is the row that was inserted or updated, by the names of its published columns. The values
	// are those of pgx's Rows.Values: nil for NULL, int32 for integer, and a string for what pgx cannot
	// read. An update leaves out a value that is stored out of line and has not changed.
	New map[string]any
	// Old has the columns of the replica identity, which is normally the primary key, as they were. It is
	// set for a delete, and for an update if they may have changed. Under REPLICA IDENTITY FULL it is the whole row.
	Old map[string]any

	// Commit is where the transaction's commit is in the log. It grows from each transaction to the next, and is
	// the same if the change comes again, so a program that stores it can tell a repeat.
	Commit uint64
	// Time is when the transaction committed.
	Time time.Time
	// Last marks the last change of its transaction.
	Last bool

	feed     *Feed
	position wal.LSN // that acknowledges it
}

// A changeReader turns pgoutput's messages into changes. It holds each back until it knows whether that is the last.
type changeReader struct {
	parser    pgoutput.Parser
	codecs    *pgtype.Map
	relations map[types.OID]*pgoutput.Relation
	domains   map[types.OID]uint32 // to their base types

	blank   Change // with what the transaction's changes share
	held    []Change
	between bool    // transactions
	lastEnd wal.LSN // of the last transaction
}

func newChangeReader(f *Feed) *changeReader {
	return &changeReader{
		codecs: pgtype.NewMap(), relations: map[types.OID]*pgoutput.Relation{}, domains: map[types.OID]uint32{},
		blank: Change{feed: f}, between: true,
	}
}

// read returns the changes that a message completes. A keepalive has no data.
func (r *changeReader) read(data []byte) (ready []Change, err error) {
	if data == nil {
		return nil, nil
	}
	message, err := r.parser.Parse(data)
	ready = r.held
	switch m := message.(type) {
	case *pgoutput.Insert:
		r.hold(Insert, m.Relation, nil, m.New)
	case *pgoutput.Update:
		r.hold(Update, m.Relation, m.Old, m.New)
	case *pgoutput.Delete:
		r.hold(Delete, m.Relation, m.Old, nil)
	case *pgoutput.Truncate:
		for i, oid := range m.Relations {
			if i > 0 {
				ready = append(ready, r.held...)
			}
			r.hold(Truncate, oid, nil, nil)
		}
	case *pgoutput.Commit:
		for i := range ready {
			ready[i].Last, ready[i].position = true, m.EndLSN
		}
		r.held, r.between, r.lastEnd = nil, true, m.EndLSN
	default:
		r.note(m)
		return nil, err
	}
	return ready, nil
}

func (r *changeReader) note(message pgoutput.Message) {
	switch m := message.(type) {
	case *pgoutput.Begin:
		r.blank.Commit, r.blank.Time, r.blank.position, r.between = m.FinalLSN, m.Time.Time(), r.lastEnd, false
	case *pgoutput.Relation:
		r.relations[m.OID] = m
	case *pgoutput.Type:
		if base, known := r.codecs.TypeForName(m.Name); known && m.Schema == "" {
			r.domains[m.OID] = base.OID
		}
	}
}

func (r *changeReader) hold(operation Operation, oid types.OID, before, after pgoutput.Tuple) {
	table, change := r.relations[oid], r.blank
	change.Operation, change.Schema, change.Table = operation, table.Schema, table.Name
	if len(before) > 0 {
		change.Old = r.row(table, before, true)
	}
	if operation == Insert || operation == Update {
		change.New = r.row(table, after, false)
	}
	r.held = []Change{change}
}

func (r *changeReader) row(table *pgoutput.Relation, tuple pgoutput.Tuple, onlyKey bool) map[string]any {
	row := make(map[string]any, len(tuple))
	for i, v := range tuple {
		switch column := table.Columns[i]; {
		case v.Kind == pgoutput.Unchanged || onlyKey && !column.Key:
		case v.Kind == pgoutput.Null:
			row[column.Name] = nil
		default:
			row[column.Name] = r.value(column.Type, v.Data)
		}
	}
	return row
}

// value gives the text of what pgx cannot hold, since an error would stop the feed for good.
func (r *changeReader) value(typ types.OID, text []byte) any {
	if t, known := r.codecs.TypeForOID(cmp.Or(r.domains[typ], uint32(typ))); known {
		if value, err := t.Codec.DecodeValue(r.codecs, t.OID, pgtype.TextFormatCode, text); err == nil {
			return value
		}
	}
	return string(text)
}
