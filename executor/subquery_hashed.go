package executor

import (
	"errors"
	"slices"

	"github.com/pgcalf/pgcalf/executor/hashtable"
	"github.com/pgcalf/pgcalf/executor/spill"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// hashedRows indexes the rows of an ANY that only tests for equality.
type hashedRows struct {
	// The rows without a NULL are in groups if they fit, and otherwise on disk.
	groups          *hashtable.Groups
	onDisk          *spill.KeySet
	hasRow, hasNull bool
}

// errFull ends the filling of a table that does not fit.
var errFull = errors.New("the hash table is full")

func (s *subquery) hash(rows *spool) (h *hashedRows, err error) {
	h = &hashedRows{hasRow: rows.count > 0}
	if err = s.hashInMemory(h, rows); errors.Is(err, errFull) && !rows.onTape {
		// The table is of more use than the rows.
		if err = rows.evict(); err == nil {
			err = rows.finish()
		}
		if err == nil {
			err = s.hashInMemory(h, rows)
		}
	}
	if errors.Is(err, errFull) {
		err = s.sortOnDisk(h, rows)
	}
	if len(s.sub.InnerKeys) == 1 { // Only several columns need the rows, to settle NULLs.
		rows.reset()
	}
	return h, err
}

// eachKey gives the canonical keys of the rows that have no NULL.
func (s *subquery) eachKey(h *hashedRows, rows *spool, consume func([]*types.Vector, types.Selection) error) error {
	inner := s.newHashKeys(s.sub.InnerKeys, s.sub.Result)
	s.scan.start(rows)
	return consumeAll(&s.scan, func(batch *types.Batch) error {
		keys, err := inner.eval(batch.Columns, batch.Sel)
		if err != nil {
			return err
		}
		whole := withoutNulls(keys, batch.Sel, &s.present)
		h.hasNull = h.hasNull || len(whole) < len(batch.Sel)
		return consume(keys, whole)
	})
}

func (s *subquery) hashInMemory(h *hashedRows, rows *spool) error {
	account, groups := s.newAccount(s.counters), hashtable.NewGroups(s.keys.kinds(), false)
	confine(groups, &account)
	err := s.eachKey(h, rows, func(keys []*types.Vector, sel types.Selection) error {
		if groups.Insert(keys, sel, &s.scratch); !account.Hold(groups.Len(), groups.Bytes()) {
			return errFull
		}
		return nil
	})
	if err != nil {
		account.Release()
		return err
	}
	h.groups = groups
	return nil
}

func (s *subquery) sortOnDisk(h *hashedRows, rows *spool) error {
	sorter := spill.NewKeySorter(s.env.Context, &s.space, 1, rows.count)
	out := sorter.NewWriter()
	var key []byte
	err := s.eachKey(h, rows, func(keys []*types.Vector, sel types.Selection) error {
		for _, row := range sel {
			key = s.keys.appendKey(key[:0], keys, row)
			if err := out.Add(key, 0); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		h.onDisk, err = new(s.newAccount(s.counters)).NewKeySet(sorter)
	}
	return err
}

// find sets found for the selected rows whose keys, which have no NULL, are in h.
func (s *subquery) find(h *hashedRows, keys []*types.Vector, sel types.Selection, found []bool) error {
	if h.groups != nil {
		for i, number := range h.groups.Find(keys, sel, &s.scratch) {
			found[sel[i]] = number != hashtable.Absent
		}
		return nil
	}
	return h.onDisk.Find(new(s.newAccount(s.counters)), s.keys.encode(keys, sel), func(i int) { found[sel[i]] = true })
}

func (s *subquery) probeHashed(env *expr.Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
	result, err := s.shared()
	if err != nil {
		return err
	}
	keys, err := s.keys.eval(args, sel)
	if err != nil {
		return err
	}
	found, whole := types.Values[bool](out), withoutNulls(keys, sel, &s.present)
	clear(found)
	if err := s.find(result.hashed, keys, whole, found); err != nil {
		return err
	}
	if !result.hashed.hasRow || !result.hashed.hasNull && len(whole) == len(sel) {
		return nil
	}
	for _, row := range sel {
		switch {
		case found[row] || !result.hashed.hasNull && !slices.ContainsFunc(keys, func(v *types.Vector) bool { return v.IsNull(row) }):
		case len(keys) == 1:
			out.SetNull(row)
		default: // The other columns decide between NULL and false.
			if err := s.eachRow(env, args, types.Only(row), out); err != nil {
				return err
			}
		}
	}
	return nil
}
