package decode

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/description"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/toast"
	"github.com/pgcalf/pgcalf/types"
)

// Config is what a Decoder starts with.
type Config struct {
	Database *storage.Database
	Codecs   *toast.Registry
	// Plugin is nil if only RestartLSN is wanted.
	Plugin Plugin
	// Start is where output starts: at the slot's confirmed position, or later.
	Start wal.LSN
	// With TwoPhase, prepared transactions are sent at PREPARE, as they have been since TwoPhaseAt.
	TwoPhase   bool
	TwoPhaseAt wal.LSN
	WorkMem    int64
}

// Stats is a row of pg_stat_replication_slots.
type Stats struct {
	SpillTxns, SpillCount, SpillBytes    int64
	StreamTxns, StreamCount, StreamBytes int64
	TotalTxns, TotalBytes                int64
}

// Decoder decodes one database's transactions. It is for one goroutine, and after an error only for Close.
type Decoder struct {
	Config
	streaming bool
	rewrites  bool
	stats     Stats

	numbered map[uint32]*table    // since the last restart point
	byOID    map[types.OID]*table // the latest of each

	open     map[uint64]*transaction
	spare    *transaction
	restarts restarts
	memory   int64 // of all buffers
	pool     pagePool
	player   player
}

// table is a description, with what is derived from it.
type table struct {
	*Table
	data            []byte
	layouts         []storage.Column
	asked, wanted   catalog.TriggerEvent
	sinceLastChange int // restart points
}

// New returns a decoder that is to be given the log from a restart position on.
func New(config Config) *Decoder {
	d := &Decoder{Config: config, numbered: map[uint32]*table{}, byOID: map[types.OID]*table{}, open: map[uint64]*transaction{}}
	if d.player.Decoder = d; d.Plugin != nil {
		can := d.Plugin.Capabilities()
		d.streaming, d.rewrites, d.TwoPhase = can.Streaming, can.Rewrites, d.TwoPhase && !can.NoTwoPhase
	}
	return d
}

// Close removes the files of the transactions that are still open.
func (d *Decoder) Close() (err error) {
	for xid, tx := range d.open {
		err = errors.Join(err, d.forget(xid, tx, math.MaxUint64)) // No restart point after its start may be offered.
	}
	return err
}

// TakeStats returns the counts since it was last called.
func (d *Decoder) TakeStats() (stats Stats) {
	stats, d.stats = d.stats, Stats{}
	return stats
}

// Decode takes the log's next record, and does not keep its bytes.
func (d *Decoder) Decode(ctx context.Context, start, end wal.LSN, record []byte) (err error) {
	if !logical.Is(record) {
		if logical.IsBareCommit(record) {
			return d.checkLevel(start)
		}
		return nil
	}
	defer func() {
		// A value's own bytes are not checked before a plugin prints it.
		if cause := recover(); cause != nil {
			err = errDamaged(start).WithDetail("%v", cause)
		} else if errors.Is(err, wire.ErrMalformed) {
			err = errDamaged(start)
		}
	}()
	r, err := logical.Parse(record)
	if err != nil {
		return err
	}
	d.player.ctx = ctx
	switch ends := r.Kind >= logical.Commit; {
	case r.Kind == logical.Restart:
		return d.restartPoint(&r, start)
	case ends && (r.Database == d.Database.ID() || d.open[r.XID] != nil): // Recovery aborts with no database.
		return d.end(&r, start, end)
	case ends || r.Database != d.Database.ID():
		return nil
	case r.Kind == logical.Describe:
		if d.Plugin != nil {
			d.numbered[r.Description], err = d.describe(r.Body)
		}
		return err
	case r.XID == 0 && r.Kind == logical.Message:
		return d.messageAlone(&r, start, end)
	case r.XID == 0 || r.Kind == 0:
		return wire.ErrMalformed
	}
	return d.change(d.transaction(r.XID, start), &r, start, end)
}

func errDamaged(at wal.LSN) *pgerr.Error {
	return pgerr.New(pgerr.DataCorrupted, "could not decode the log at %s: malformed data", wal.FormatLSN(at))
}

// checkLevel follows a commit that was logged below wal_level=logical, as a standby's primary may do.
func (d *Decoder) checkLevel(at wal.LSN) error {
	if at < d.Start {
		return nil
	}
	return logical.ErrPrimaryLevel()
}

// describe returns the same table as the last time if the description is the same.
func (d *Decoder) describe(data []byte) (*table, error) {
	read, err := description.Read(data)
	if err != nil {
		return nil, err
	}
	t := d.byOID[read.OID]
	if t == nil || !bytes.Equal(t.data, data) {
		t = &table{Table: read, data: bytes.Clone(data)}
		for _, column := range read.Columns {
			if t.layouts = append(t.layouts, column.Layout()); !column.Layout().Valid() {
				return nil, wire.ErrMalformed
			}
		}
		d.byOID[read.OID] = t
	}
	t.sinceLastChange = 0
	return t, nil
}

// ageTables forgets the descriptions' numbers, and the tables that have long been quiet: they may have been dropped.
func (d *Decoder) ageTables() {
	const longQuiet = 64
	clear(d.numbered)
	maps.DeleteFunc(d.byOID, func(_ types.OID, t *table) bool {
		t.sinceLastChange++
		return t.sinceLastChange > longQuiet
	})
}

// wants reports whether the plugin wants any of some operations on a table.
func (d *Decoder) wants(t *table, operations catalog.TriggerEvent) bool {
	for unasked := operations &^ t.asked; unasked != 0; unasked &= unasked - 1 {
		operation := unasked & -unasked
		if t.asked |= operation; (d.rewrites || !t.Rewrite) && d.Plugin.WantsTable(t.Table, operation) {
			t.wanted |= operation
		}
	}
	return t.wanted&operations != 0
}

func (d *Decoder) wantsOrigin(origin logical.OriginID) bool {
	return d.Plugin != nil && (origin == 0 || d.Plugin.WantsOrigin(origin))
}

// operationsOf returns those that a record of rows or chunks may be part of.
func operationsOf(kind logical.Kind) catalog.TriggerEvent {
	switch kind {
	case logical.Insert:
		return catalog.OnInsert
	case logical.Update:
		return catalog.OnUpdate
	case logical.Delete:
		return catalog.OnDelete
	case logical.NewChunks:
		return catalog.OnInsert | catalog.OnUpdate
	}
	return catalog.OnUpdate | catalog.OnDelete
}

func (d *Decoder) messageAlone(r *logical.Record, start, end wal.LSN) error {
	if start < d.Start || !d.wantsOrigin(r.Origin) {
		return nil
	}
	m, err := logical.ReadEmitted(r.Body)
	if err != nil {
		return err
	}
	return d.Plugin.Message(nil, &Message{LSN: end, Prefix: m.Prefix, Content: m.Content})
}
