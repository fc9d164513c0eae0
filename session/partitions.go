package session

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/planner/partition"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (s keySession) LockRelation(oid types.OID, mode storage.LockMode) error {
	if s.standby {
		if err := s.checkReplayed(s.Catalog().Relation(oid)); err != nil {
			return err
		}
	}
	return s.tx.storage.Lock(s.interrupter.ctx, catalog.RelationLock(oid), mode)
}

// lockPartitions locks those that a cached plan reads, and reports whether it may still be used.
func (s *Session) lockPartitions(ready *readyPlan, f *frame) (bool, error) {
	if len(ready.Partitions) == 0 {
		return true, nil
	}
	if !s.partitionsHold(ready) || f.RepeatableRead && slices.ContainsFunc(ready.Partitions, f.predatesIndexOf) {
		return false, nil
	}
	for _, use := range ready.Partitions {
		if err := (keySession{s}).LockRelation(use.Relation.OID, use.Mode); err != nil {
			return false, err
		}
	}
	return s.adoptPartitions(ready, f), nil
}

func (s *Session) partitionsHold(ready *readyPlan) bool {
	snapshot := s.Catalog()
	if ready.validIn.Load() != snapshot {
		if slices.ContainsFunc(ready.Partitions, func(use partition.Use) bool { return !use.Holds(snapshot) }) {
			return false
		}
		ready.validIn.Store(snapshot)
	}
	return true
}

// adoptPartitions reports whether a plan's locked partitions are as it found them. They were locked
// after the statement took its snapshot, so under READ COMMITTED it takes another if one has
// changed meanwhile: the first would find it empty after a TRUNCATE or a rewrite.
func (s *Session) adoptPartitions(ready *readyPlan, f *frame) bool {
	if len(ready.Partitions) == 0 {
		return true
	}
	if !s.partitionsHold(ready) {
		return false
	}
	if newest := s.Catalog(); newest != f.Catalog && slices.ContainsFunc(ready.Partitions, func(use partition.Use) bool { return !use.Holds(f.Catalog) }) {
		if f.Catalog = newest; !f.RepeatableRead {
			f.Snapshot = s.tx.storage.Newest(&f.Snapshot)
		}
	}
	return true
}

func (f *frame) predatesIndexOf(use partition.Use) bool {
	return slices.ContainsFunc(use.Relation.Indexes, func(oid types.OID) bool {
		index := f.Catalog.Relation(oid)
		return index == nil || !f.usable(index)
	})
}
