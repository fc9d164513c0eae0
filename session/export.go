package session

import (
	"fmt"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// exports are the snapshots that open transactions have exported.
type exports struct {
	mu     sync.Mutex
	byName map[string]export
	count  uint64
}

type export struct {
	*storage.Export
	database               *database
	serializable, readOnly bool
}

// ExportSnapshot lets other transactions import the current snapshot until this one ends, by the
// name that it returns.
func (s *Session) ExportSnapshot() (name string, err error) {
	if err := s.refuseInWorker("export a snapshot"); err != nil {
		return "", err
	}
	if len(s.tx.savepoints) > 0 {
		return "", pgerr.New(pgerr.ActiveSQLTransaction, "cannot export a snapshot from a subtransaction")
	}
	name = s.instance.exports.add(s.identity.PID, len(s.tx.exported)+1, export{s.tx.storage.Export(s.tx.first), s.database, s.serializable(), s.readOnly})
	s.tx.exported = append(s.tx.exported, name)
	return name, nil
}

// add names a process's nth export.
func (x *exports) add(pid int32, nth int, snapshot export) (name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.count++; x.byName == nil {
		x.byName = map[string]export{}
	}
	name = fmt.Sprintf("%08X-%08X-%d", pid, x.count, nth)
	x.byName[name] = snapshot
	return name
}

func (x *exports) close(names []string) {
	if len(names) == 0 {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, name := range names {
		x.byName[name].Close()
		delete(x.byName, name)
	}
}

// importSnapshot runs SET TRANSACTION SNAPSHOT.
func (s *Session) importSnapshot(name string, local bool) error {
	if local {
		return pgerr.New(pgerr.FeatureNotSupported, "SET LOCAL TRANSACTION SNAPSHOT is not implemented")
	}
	if !s.sharesTransaction() {
		s.warn(errNeedsBlock("SET TRANSACTION"))
	}
	x := &s.instance.exports
	x.mu.Lock()
	defer x.mu.Unlock()
	source, found := x.byName[name]
	switch {
	case s.tx.queried || s.tx.storage.ID() != 0 || len(s.tx.savepoints) > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	case !s.repeatableRead():
		return pgerr.New(pgerr.FeatureNotSupported, "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case !found:
		return pgerr.New(pgerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case s.serializable() && !source.serializable:
		return pgerr.New(pgerr.FeatureNotSupported, "a serializable transaction cannot import a snapshot from a non-serializable transaction")
	case s.serializable() && source.readOnly && !s.readOnly:
		return pgerr.New(pgerr.FeatureNotSupported, "a non-read-only serializable transaction cannot import a snapshot from a read-only transaction")
	case source.database != s.database:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot import a snapshot from a different database")
	case !s.serializable():
		s.tx.first, s.tx.queried = s.tx.storage.Import(source.Export), true
		return nil
	case s.readOnly && s.deferrable:
		return pgerr.New(pgerr.FeatureNotSupported, "a snapshot-importing transaction must not be READ ONLY DEFERRABLE")
	}
	if s.tx.first, s.tx.queried = s.tx.storage.ImportSerializable(source.Export, s.readOnly); !s.tx.queried {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "could not import the requested snapshot").
			WithDetail("The source transaction is not running anymore.")
	}
	return nil
}
