package storage

import (
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// More kinds of records, with their bodies.
const (
	recordPadding      recordKind = iota + 48 // zeros
	recordRestorePoint                        // time | name
	recordRelocate                            // the tablespace to which a relation's blocks begin to move
	recordRelocated                           // when they all have
)

// SwitchLog ends the log's segment, unless that is empty, and returns where the log ended before.
func (e *Engine) SwitchLog() (end wal.LSN, err error) {
	if err := e.enterToMark(wal.SegmentSize - int64(e.LSN()%wal.SegmentSize)); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	if end, err = e.log.Switch(byte(recordPadding)); err != nil {
		return 0, e.stop(err)
	}
	return end, nil
}

// LogRestorePoint names the present place in the log, for a recovery to stop at.
func (e *Engine) LogRestorePoint(name string) (wal.LSN, error) {
	end, err := e.appendRestorePoint(name)
	if err != nil {
		return 0, err
	}
	return end, e.flush(end)
}

func (e *Engine) appendRestorePoint(name string) (end wal.LSN, err error) {
	if err := e.enterToMark(int64(len(name))); err != nil {
		return 0, err
	}
	defer e.leave(&err)
	return e.Database(SharedDatabase).NewTx().log(recordRestorePoint, ref{}, func(dst []byte) []byte {
		return wire.AppendBytes(wire.AppendSigned(dst, time.Now().UnixMicro()), name)
	}), nil
}

func readRestorePoint(r *wire.Reader) (time.Time, string) {
	return time.UnixMicro(r.Signed()), string(r.Bytes())
}

// enterToMark begins an operation that logs so many bytes, and changes nothing.
func (e *Engine) enterToMark(bytes int64) error {
	switch {
	case e.InRecovery():
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery is in progress").
			WithHint("WAL control functions cannot be executed during recovery.")
	case e.disk == nil:
		return pgerr.New(pgerr.FeatureNotSupported, "WAL control functions are not supported without a data directory")
	}
	if err := e.log.Reserve(bytes + logMargin + e.debt.Load()*undoRecordSize); err != nil {
		return diskError(err, "could not extend the log")
	}
	return e.enter()
}
