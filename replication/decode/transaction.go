package decode

import (
	"cmp"
	"time"

	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// transaction is one whose end has not been read.
type transaction struct {
	Transaction
	buffer buffer
	chunks chunks
	// streamed lists the subtransactions that the plugin has seen, in the order in which it first did.
	streamed []subtransaction
	seen     map[uint32]bool

	partial       bool // its last record cannot end a streamed block
	endsInChunks  bool // as far as it is buffered
	undescribed   bool // it began before the restart position
	spilled, sent bool // for the statistics
	prepare       prepareState
}

type subtransaction struct {
	xid   uint32
	first wal.LSN
}

// prepareState is what has become of a transaction's prepare record.
type prepareState uint8

const (
	asOrdinary  prepareState = iota // there is none, or it is not for the plugin
	prepareOwed                     // it came before two-phase decoding began, and is sent with the commit
	prepareDone                     // it was sent, now or by an earlier decoder, or was not wanted
)

func (d *Decoder) transaction(xid uint64, at wal.LSN) *transaction {
	tx := d.open[xid]
	if tx == nil {
		if tx, d.spare = d.spare, nil; tx == nil {
			tx = new(transaction)
		}
		tx.XID, tx.FirstLSN, d.open[xid] = uint32(xid), at, tx
	}
	return tx
}

// forget drops a transaction that has ended at a position.
func (d *Decoder) forget(xid uint64, tx *transaction, end wal.LSN) (err error) {
	d.restarts.ended(tx.FirstLSN, end)
	d.emptyBuffer(tx, false)
	if delete(d.open, xid); tx.buffer.file != nil {
		err = tx.buffer.file.Close()
	}
	if d.memory == 0 && d.pool.bytes > pageSize {
		d.pool = pagePool{} // The load is over.
	}
	const fewPages = 8
	if pages := tx.buffer.pages; cap(pages) <= fewPages {
		*tx, d.spare = transaction{buffer: buffer{pages: pages}}, tx
	}
	return err
}

func (d *Decoder) emptyBuffer(tx *transaction, keepFile bool) {
	d.memory -= tx.buffer.memory
	tx.buffer.empty(&d.pool, keepFile)
}

// unwantedRows is the kind of an empty entry that stands for rows which followed chunks, and were dropped.
const unwantedRows logical.Kind = 0

func isChunks(kind logical.Kind) bool { return kind == logical.NewChunks || kind == logical.OldChunk }

// change takes any record of a transaction but its end.
func (d *Decoder) change(tx *transaction, r *logical.Record, start, end wal.LSN) error {
	if d.Plugin == nil {
		return nil
	}
	e := entry{kind: r.Kind, xid: cmp.Or(uint32(r.Subtransaction), tx.XID), at: start, payload: r.Payload()}
	switch tx.Origin.ID, tx.partial = r.Origin, r.Tentative || isChunks(r.Kind); {
	case r.Kind == logical.RollbackTo:
		body := wire.NewReader(r.Body)
		if at := body.Uint(); body.Close() == nil {
			return d.rollBackTo(tx, at, start)
		}
		return body.Err()
	case r.Kind == logical.Confirm:
		return d.relieve(start)
	case !d.wantsOrigin(r.Origin):
		return nil
	case r.Kind == logical.Message:
		e.at = end
	case r.Kind == logical.Truncate:
		if t, err := d.truncation(r.Body); err != nil || len(t.Tables) == 0 {
			return err
		}
	default:
		if e.table = d.numbered[r.Description]; e.table == nil {
			tx.undescribed = true
		}
		if e.table == nil || !d.wants(e.table, operationsOf(r.Kind)) {
			if !tx.endsInChunks || isChunks(r.Kind) {
				return nil
			}
			// Chunks do not say which operation they are for, so they were kept. The player must hear that their batch is over.
			e.kind, e.table, e.payload = unwantedRows, nil, nil
		}
	}
	tx.endsInChunks = isChunks(e.kind)
	before := tx.buffer.memory
	tx.buffer.add(&d.pool, &e)
	d.memory += tx.buffer.memory - before
	return d.relieve(start)
}

func (d *Decoder) rollBackTo(tx *transaction, savepoint, at wal.LSN) error {
	before := tx.buffer.memory
	err := tx.buffer.discardAfter(&d.pool, savepoint)
	d.memory += tx.buffer.memory - before
	for last := len(tx.streamed) - 1; err == nil && last >= 0 && tx.streamed[last].first >= savepoint; last-- {
		err = d.Plugin.StreamAbort(&tx.Transaction, tx.streamed[last].xid, at, time.Time{})
		delete(tx.seen, tx.streamed[last].xid)
		tx.streamed = tx.streamed[:last]
	}
	return err
}

// relieve streams or spills the largest transactions until the rest fit. In memory, what cannot be streamed stays.
func (d *Decoder) relieve(at wal.LSN) error {
	engine, mayStream := d.Database.Engine(), d.streaming && at >= d.Start
	for d.memory >= d.WorkMem && (mayStream || engine.CanSpill()) {
		var largest *transaction
		streams := func(tx *transaction) bool {
			return mayStream && !tx.partial && !tx.undescribed && tx.prepare == asOrdinary
		}
		for _, tx := range d.open {
			if tx.buffer.memory > 0 && (engine.CanSpill() || streams(tx)) &&
				(largest == nil || cmp.Or(cmp.Compare(tx.buffer.memory, largest.buffer.memory), cmp.Compare(largest.FirstLSN, tx.FirstLSN)) > 0) {
				largest = tx
			}
		}
		var err error
		switch {
		case largest == nil:
			return nil
		case streams(largest):
			err = d.stream(largest)
		default:
			err = d.spill(largest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) spill(tx *transaction) error {
	if !tx.spilled {
		tx.spilled, d.stats.SpillTxns = true, d.stats.SpillTxns+1
	}
	size := tx.buffer.memory
	d.stats.SpillCount, d.stats.SpillBytes, d.memory = d.stats.SpillCount+1, d.stats.SpillBytes+size, d.memory-size
	return tx.buffer.spill(d.Database.Engine(), &d.pool)
}

// stream sends what is buffered of a transaction as a block.
func (d *Decoder) stream(tx *transaction) error {
	if len(tx.buffer.pages) == 0 {
		return nil
	}
	if err := d.Plugin.StreamStart(&tx.Transaction, tx.buffer.pages[0].first); err != nil {
		return err
	}
	before := d.stats.TotalBytes
	last, err := d.player.play(tx, true)
	if err == nil {
		err = d.Plugin.StreamStop(&tx.Transaction, last)
	}
	if !tx.Streamed {
		tx.Streamed, d.stats.StreamTxns = true, d.stats.StreamTxns+1
	}
	d.stats.StreamCount, d.stats.StreamBytes = d.stats.StreamCount+1, d.stats.StreamBytes+d.stats.TotalBytes-before
	return err
}

// end takes a commit, a prepare or an abort.
func (d *Decoder) end(r *logical.Record, start, end wal.LSN) error {
	ending, err := logical.ReadEnd(r.Body)
	switch {
	case err != nil:
		return err
	case !ending.Decodable && r.Kind == logical.Commit:
		err = d.checkLevel(start)
	case d.open[r.XID] == nil && (r.Kind == logical.Abort || r.Kind == logical.Commit && !ending.Wrote):
		return nil
	}
	if err != nil {
		return err
	}
	tx, wanted := d.transaction(r.XID, start), start >= d.Start && d.wantsOrigin(r.Origin)
	switch {
	case r.Kind == logical.Prepare:
		return d.prepared(tx, r, &ending, start, end)
	case !wanted:
	case r.Kind == logical.Commit && tx.prepare == prepareOwed:
		err = d.sendPrepare(tx)
	}
	tx.stamp(r, &ending, start, end)
	switch commits := r.Kind == logical.Commit; {
	case err != nil:
	case wanted && commits && tx.prepare != asOrdinary:
		err = d.Plugin.CommitPrepared(&tx.Transaction)
	case wanted && commits:
		err = d.send(tx, d.Plugin.Begin, d.Plugin.Commit, d.Plugin.StreamCommit)
	case wanted && tx.prepare != asOrdinary:
		err = d.Plugin.RollbackPrepared(&tx.Transaction)
	case tx.Streamed && tx.prepare == asOrdinary:
		err = d.Plugin.StreamAbort(&tx.Transaction, tx.XID, end, tx.Time)
	}
	return cmp.Or(err, d.forget(r.XID, tx, end))
}

// stamp gives the transaction the time of its origin, if that has one, as PostgreSQL does.
func (tx *transaction) stamp(r *logical.Record, ending *logical.End, start, end wal.LSN) {
	tx.FinalLSN, tx.EndLSN, tx.Time = start, end, ending.Time
	if tx.Origin = (logical.Origin{ID: r.Origin, LSN: ending.OriginLSN, Time: ending.OriginTime}); r.Origin != 0 && !ending.OriginTime.IsZero() {
		tx.Time = ending.OriginTime
	}
}

func (d *Decoder) prepared(tx *transaction, r *logical.Record, ending *logical.End, start, end wal.LSN) error {
	if d.Plugin == nil || !d.TwoPhase || !d.Plugin.WantsPrepare(ending.Name) {
		return nil
	}
	tx.stamp(r, ending, start, end)
	tx.GID, tx.PrepareEndLSN, tx.PrepareTime, tx.prepare = ending.Name, end, tx.Time, prepareDone
	switch wanted := d.wantsOrigin(r.Origin); {
	case wanted && start >= d.Start:
		return d.sendPrepare(tx)
	case wanted && start < d.TwoPhaseAt:
		tx.prepare = prepareOwed
	case tx.Streamed:
		d.emptyBuffer(tx, false)
		return d.Plugin.StreamAbort(&tx.Transaction, tx.XID, end, tx.Time)
	default:
		d.emptyBuffer(tx, false)
	}
	return nil
}

func (d *Decoder) sendPrepare(tx *transaction) error {
	return d.send(tx, d.Plugin.BeginPrepare, d.Plugin.Prepare, d.Plugin.StreamPrepare)
}

// send gives the plugin the rest of a transaction, and then its end.
func (d *Decoder) send(tx *transaction, begin, end, endStreamed func(*Transaction) error) (err error) {
	switch {
	case tx.undescribed:
		return wire.ErrMalformed
	case tx.Streamed:
		end, err = endStreamed, d.stream(tx)
	default:
		if err = begin(&tx.Transaction); err == nil {
			_, err = d.player.play(tx, false)
		}
	}
	if err != nil {
		return err
	}
	return end(&tx.Transaction)
}
