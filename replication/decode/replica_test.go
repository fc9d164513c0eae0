package decode_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// row has values by the names of their columns. A NULL is left out, as is a column that was added since.
type row map[string]string

// step is one change to a replica.
type step struct {
	xid       uint32
	table     string
	operation catalog.TriggerEvent
	old, new  row
	unchanged []string
	full      bool
}

// replica is a plugin that keeps a copy of tables whose first column, id, is unique. It fails on whatever does not
// fit its rows, or the order in which callbacks may come.
type replica struct {
	// What a subscriber keeps through a crash.
	tables    map[string]map[string]row
	prepared  map[string][]step
	confirmed wal.LSN

	streaming bool
	unwanted  string
	pending   map[uint32][]step
	current   *decode.Transaction
	counts    map[string]int
}

func newReplica() *replica {
	return &replica{tables: map[string]map[string]row{}, prepared: map[string][]step{}, pending: map[uint32][]step{}, counts: map[string]int{}}
}

func (r *replica) Capabilities() decode.Capabilities {
	return decode.Capabilities{Streaming: r.streaming}
}

func (r *replica) WantsTable(t *decode.Table, _ catalog.TriggerEvent) bool {
	return t.Name != r.unwanted
}
func (r *replica) WantsOrigin(logical.OriginID) bool { return false }
func (r *replica) WantsPrepare(string) bool          { return true }

func (r *replica) enter(tx *decode.Transaction, streamed bool) error {
	if _, known := r.pending[tx.XID]; r.current != nil || known != (streamed && tx.Streamed) {
		return fmt.Errorf("transaction %d begins out of turn", tx.XID)
	}
	r.current, r.pending[tx.XID] = tx, slices.Clip(r.pending[tx.XID])
	return nil
}

func (r *replica) add(tx *decode.Transaction, s step) error {
	if r.current != tx {
		return fmt.Errorf("a change of transaction %d comes out of turn", tx.XID)
	}
	r.pending[tx.XID] = append(r.pending[tx.XID], s)
	return nil
}

func rowOf(t *decode.Table, values []*types.Vector, i int32) (r row, unchanged []string) {
	r, style := row{}, &types.Style{Zone: time.UTC}
	for column, v := range values {
		switch c := t.Columns[column]; {
		case c.Dropped || v.IsNull(i):
		case v.IsPacked(i):
			unchanged = append(unchanged, c.Name)
		default:
			r[c.Name] = text(style, c.Type, v, i)
		}
	}
	return r, unchanged
}

func (r *replica) Change(tx *decode.Transaction, c *decode.Changes) (err error) {
	for i := 0; i < len(c.Rows) && err == nil; i++ {
		s := step{xid: c.XID, table: c.Table.Name, operation: c.Operation, full: c.Table.Identity == catalog.ReplicaFull}
		if s.new, s.unchanged = rowOf(c.Table, c.New, c.Rows[i]); c.HasOld(c.Rows[i]) {
			s.old, _ = rowOf(c.Table, c.Old, c.Rows[i])
		}
		r.counts["unchanged"] += len(s.unchanged)
		err = r.add(tx, s)
	}
	return err
}

func (r *replica) Truncate(tx *decode.Transaction, t *decode.Truncate) error {
	return r.add(tx, step{xid: t.XID, table: t.Tables[0].Name, operation: catalog.OnTruncate})
}

// Message keeps each as a row.
func (r *replica) Message(tx *decode.Transaction, m *decode.Message) error {
	if !m.Transactional {
		return nil
	}
	return r.add(tx, step{xid: m.XID, table: m.Prefix, operation: catalog.OnInsert, new: row{"id": m.Content}})
}

func (r *replica) apply(s step) error {
	if r.tables[s.table] == nil || s.operation == catalog.OnTruncate {
		r.tables[s.table] = map[string]row{}
	}
	table, id := r.tables[s.table], s.new["id"]
	if s.operation == catalog.OnUpdate || s.operation == catalog.OnDelete {
		if s.old != nil {
			id = s.old["id"]
		}
		before := table[id]
		if before == nil || s.full && !maps.Equal(withoutExtras(before), withoutExtras(s.old)) {
			return fmt.Errorf("%s of row %s of %s finds %.100v", s.operation, id, s.table, before)
		}
		for _, column := range s.unchanged {
			s.new[column] = before[column]
		}
		delete(table, id)
	}
	if s.operation == catalog.OnUpdate || s.operation == catalog.OnInsert {
		if table[s.new["id"]] != nil {
			return fmt.Errorf("row %s of %s comes twice", s.new["id"], s.table)
		}
		table[s.new["id"]] = s.new
	}
	return nil
}

// withoutExtras leaves out the column that comes and goes.
func withoutExtras(r row) row {
	r = maps.Clone(r)
	delete(r, "extra")
	return r
}

// finish takes the steps of a transaction that ends, and confirms that end.
func (r *replica) finish(tx *decode.Transaction, at wal.LSN, how string) (steps []step, err error) {
	if at <= r.confirmed && how != "prepare" { // An old prepare comes again with its commit.
		err = fmt.Errorf("the %s of transaction %d comes again", how, tx.XID)
	}
	steps, r.current, r.confirmed = r.pending[tx.XID], nil, max(r.confirmed, at)
	delete(r.pending, tx.XID)
	r.counts[how]++
	return steps, err
}

func (r *replica) applyAll(steps []step, err error) error {
	for i := 0; i < len(steps) && err == nil; i++ {
		err = r.apply(steps[i])
	}
	return err
}

func (r *replica) Begin(tx *decode.Transaction) error        { return r.enter(tx, false) }
func (r *replica) BeginPrepare(tx *decode.Transaction) error { return r.enter(tx, false) }
func (r *replica) Commit(tx *decode.Transaction) error {
	return r.applyAll(r.finish(tx, tx.EndLSN, "commit"))
}

func (r *replica) Prepare(tx *decode.Transaction) (err error) {
	if _, known := r.prepared[tx.GID]; known {
		return fmt.Errorf("%s is prepared twice", tx.GID)
	}
	r.prepared[tx.GID], err = r.finish(tx, tx.EndLSN, "prepare")
	return err
}

func (r *replica) CommitPrepared(tx *decode.Transaction) error {
	steps, known := r.prepared[tx.GID]
	if delete(r.prepared, tx.GID); !known {
		return fmt.Errorf("%s was never prepared", tx.GID)
	}
	_, err := r.finish(tx, tx.EndLSN, "commit prepared")
	return r.applyAll(steps, err)
}

func (r *replica) RollbackPrepared(tx *decode.Transaction) error {
	delete(r.prepared, tx.GID)
	_, err := r.finish(tx, tx.EndLSN, "rollback prepared")
	return err
}

func (r *replica) StreamStart(tx *decode.Transaction, _ wal.LSN) error { return r.enter(tx, true) }
func (r *replica) StreamCommit(tx *decode.Transaction) error           { return r.Commit(tx) }
func (r *replica) StreamPrepare(tx *decode.Transaction) error          { return r.Prepare(tx) }

func (r *replica) StreamStop(*decode.Transaction, wal.LSN) error {
	r.current = nil
	r.counts["block"]++
	return nil
}

// StreamAbort checks that dropping a subtransaction's own changes is the same as cutting the list at its first,
// since subscribers do either.
func (r *replica) StreamAbort(tx *decode.Transaction, xid uint32, _ wal.LSN, _ time.Time) error {
	steps := r.pending[tx.XID]
	if xid == tx.XID {
		delete(r.pending, xid)
		return nil
	}
	r.counts["subtransaction abort"]++
	if first := slices.IndexFunc(steps, func(s step) bool { return s.xid == xid }); first >= 0 {
		if slices.ContainsFunc(steps[first:], func(s step) bool { return s.xid != xid }) {
			return fmt.Errorf("subtransaction %d is aborted before later changes are", xid)
		}
		r.pending[tx.XID] = steps[:first]
	}
	return nil
}
