package apply

import (
	"unsafe"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// maxBatchBytes ends a batch of long rows early.
const maxBatchBytes = 2 << 20

// A batch is a run of changes that are alike.
type batch struct {
	target      *target
	command     catalog.TriggerEvent
	rows, bytes int
	old, new    tuples

	places  []storage.RowID
	homes   types.Vector
	columns []int
	values  []*types.Vector
}

// tuples are the old or the new rows of a batch, by remote column. There are no columns if the changes lack them.
type tuples []fields

type fields struct {
	kind  pgoutput.ValueKind // Null for as long as all are
	texts []string
	nulls []bool
}

// start makes the tuples empty, and like one that is about to be added.
func (ts *tuples) start(first pgoutput.Tuple) {
	*ts = append((*ts)[:cap(*ts)], make(tuples, max(0, len(first)-cap(*ts)))...)[:len(first)]
	for i, value := range first {
		f := &(*ts)[i]
		f.kind, f.texts, f.nulls = value.Kind, f.texts[:0], f.nulls[:0]
	}
}

func (ts tuples) accept(tuple pgoutput.Tuple) bool {
	if len(tuple) != len(ts) {
		return false
	}
	for i := range tuple {
		have, got := ts[i].kind, tuple[i].Kind
		if have != got && (have == pgoutput.Unchanged || got == pgoutput.Unchanged || have != pgoutput.Null && got != pgoutput.Null) {
			return false
		}
	}
	return true
}

func (ts tuples) add(tuple pgoutput.Tuple) (bytes int) {
	for i := range tuple {
		f, value := &ts[i], &tuple[i]
		if value.Kind != pgoutput.Null {
			f.kind = value.Kind
		}
		f.texts = append(f.texts, unsafe.String(unsafe.SliceData(value.Data), len(value.Data)))
		f.nulls = append(f.nulls, value.Kind == pgoutput.Null || value.Kind == pgoutput.Unchanged)
		bytes += len(value.Data)
	}
	return bytes
}

// release lets go of the messages.
func (ts tuples) release() {
	for i := range ts {
		clear(ts[i].texts)
	}
}

func (a *Applier) add(command catalog.TriggerEvent, oid types.OID, old, new pgoutput.Tuple) error {
	b := &a.batch
	if b.rows == 0 || b.command != command || b.target.remote.OID != oid || !b.old.accept(old) || !b.new.accept(new) {
		if wanted, err := a.startBatch(command, oid, old, new); !wanted {
			return err
		}
	}
	b.bytes += b.old.add(old) + b.new.add(new)
	if b.rows++; b.rows == b.target.limit || b.bytes > maxBatchBytes {
		return a.Flush()
	}
	return nil
}

func (a *Applier) startBatch(command catalog.TriggerEvent, oid types.OID, old, new pgoutput.Tuple) (wanted bool, err error) {
	if err := a.Flush(); err != nil {
		return false, err
	}
	remote, err := a.described(oid)
	if err != nil {
		return false, a.Explain(err, command.String())
	}
	t, err := a.open(remote, storage.RowExclusive)
	switch width := len(remote.Columns); {
	case err != nil || t == nil:
		return false, a.Explain(err, command.String())
	case len(old) != width && (len(old) > 0 || command == catalog.OnDelete), len(new) != width && command != catalog.OnDelete:
		err = pgerr.New(pgerr.ProtocolViolation, "a row does not have the %d columns of its relation", width)
	default:
		err = a.ready(t, command)
	}
	b := &a.batch
	b.target, b.command = t, command
	b.old.start(old)
	b.new.start(new)
	return err == nil, a.explainFor(err, command.String(), remote, "")
}

// A columnError is about a value that its local column cannot take.
type columnError struct {
	error
	column string
}

func (e columnError) Unwrap() error { return e.error }

// parse reads the fields as the type of a local column.
func (f *fields) parse(style *types.Style, column *catalog.Column, out *types.Vector) (err error) {
	if f.kind == pgoutput.Binary {
		_, err = types.ReceiveColumn(style, column.Type, column.Typmod, f.texts, f.nulls, out)
	} else {
		for i := 0; i < len(f.texts) && err == nil; i++ {
			err = types.ValidateText(f.texts[i])
		}
		if err == nil {
			_, err = types.ParseColumn(style, column.Type, column.Typmod, f.texts, f.nulls, out)
		}
	}
	if err != nil {
		return columnError{err, column.Name}
	}
	return nil
}
