package session

import (
	"cmp"
	"sync"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/sysviews"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/logical"
)

// originUsers says which session has set each replication origin up.
type originUsers struct {
	sync.Mutex
	pids map[logical.OriginID]int32
}

func (u *originUsers) of(id logical.OriginID) int32 {
	u.Lock()
	defer u.Unlock()
	return u.pids[id]
}

func errOriginActive(id logical.OriginID, pid int32) error {
	return pgerr.New(pgerr.ObjectInUse, "replication origin with ID %d is already active for PID %d", id, pid)
}

// origins is a session as one who keeps replication origins. Its own is that of its storage.Tx.
type origins struct{ *Session }

func (b backend) Origins() sysviews.Origins { return origins{b.s} }

func (s origins) lock(name string, mode storage.LockMode) (*catalog.Origin, error) {
	if err := s.refuseInWorker("manipulate replication origins"); err != nil {
		return nil, err
	}
	return databaseCommands(s).Edit().LockOrigin(name, mode)
}

func (s origins) CreateOrigin(name string) (*catalog.Origin, error) {
	switch origin, err := s.lock(name, storage.AccessExclusive); {
	case err != nil:
		return nil, err
	case origin != nil:
		return nil, pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_replication_origin_roname_index"`).
			WithDetail("Key (roname)=(%s) already exists.", name)
	}
	origin, err := databaseCommands(s).Edit().NewOrigin(name)
	if err != nil {
		return nil, err
	}
	// The progress of a dropped origin stays until now, in case the drop is rolled back.
	return origin, s.tx.storage.SetOriginProgress(origin.Number, 0)
}

func (s origins) DropOrigin(name string, ifExists bool) error {
	origin, err := s.lock(name, storage.AccessExclusive)
	switch {
	case err != nil || origin == nil && ifExists:
		return err
	case origin == nil:
		return catalog.UndefinedOrigin(name)
	}
	if pid := s.instance.originUsers.of(origin.Number); pid != 0 {
		return pgerr.New(pgerr.ObjectInUse, "could not drop replication origin with ID %d, in use by PID %d", origin.Number, pid)
	}
	return databaseCommands(s).Edit().Remove(origin)
}

func (s origins) AdvanceOrigin(name string, to uint64) error {
	origin, err := s.lock(name, storage.Share) // which keeps out SetUpOrigin
	if origin == nil {
		return cmp.Or(err, catalog.UndefinedOrigin(name))
	}
	if pid := s.instance.originUsers.of(origin.Number); pid != 0 {
		return errOriginActive(origin.Number, pid)
	}
	return s.tx.storage.SetOriginProgress(origin.Number, to)
}

func (s origins) SetUpOrigin(name string) error {
	origin, err := s.lock(name, storage.RowExclusive)
	switch {
	case origin == nil:
		return cmp.Or(err, catalog.UndefinedOrigin(name))
	case s.tx.storage.Origin().ID != 0:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot setup replication origin when one is already setup")
	}
	users := &s.instance.originUsers
	users.Lock()
	defer users.Unlock()
	if pid := users.pids[origin.Number]; pid != 0 {
		return errOriginActive(origin.Number, pid)
	}
	if users.pids == nil {
		users.pids = map[logical.OriginID]int32{}
	}
	users.pids[origin.Number] = s.identity.PID
	s.tx.storage.SetOrigin(logical.Origin{ID: origin.Number})
	return nil
}

func (s origins) ResetOrigin() {
	id, users := s.tx.storage.Origin().ID, &s.instance.originUsers
	if id == 0 {
		return
	}
	s.tx.storage.SetOrigin(logical.Origin{})
	users.Lock()
	defer users.Unlock()
	if users.pids[id] == s.identity.PID {
		delete(users.pids, id)
	}
}

func (s origins) StampOrigin(lsn uint64, at time.Time) {
	s.tx.storage.SetOrigin(logical.Origin{ID: s.tx.storage.Origin().ID, LSN: lsn, Time: at})
}

func (s origins) OriginInUse(id logical.OriginID) bool { return s.instance.originUsers.of(id) != 0 }
