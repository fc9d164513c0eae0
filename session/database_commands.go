package session

import (
	"context"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// databaseCommands is a session as ddl.Databases.
type databaseCommands struct{ *Session }

func (s databaseCommands) Edit() catalog.Editor {
	return s.tx.databases.Edit(s.interrupter.ctx, s.tx.storage)
}

func (s databaseCommands) Alone(command string, work func() error) error {
	if s.sharesTransaction() {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	}
	if s.tx.pipelined {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot be executed within a pipeline", command)
	}
	if err := work(); err != nil {
		return err
	}
	return s.commitWith(true)
}

func (s databaseCommands) Vacate(ctx context.Context, listed *catalog.Database, terminate bool) (sessions int, err error) {
	if d := s.instance.opened(listed.OID); d != nil {
		return d.vacate(ctx, s.user, terminate)
	}
	return 0, nil
}

func (s databaseCommands) Objects(listed *catalog.Database) (*catalog.Snapshot, error) {
	d, err := s.instance.open(listed)
	if err != nil {
		return nil, err
	}
	return d.catalog.Snapshot(), nil
}

// CopyStorage also shares the template's catalog, if that has been decoded.
func (s databaseCommands) CopyStorage(d, template *catalog.Database) (id storage.DatabaseID, err error) {
	in := s.instance
	if template.Storage == catalog.NoStorage {
		return s.tx.storage.CreateDatabase(nil)
	}
	id, err = s.tx.storage.CreateDatabase(in.engine.Database(template.Storage))
	if source := in.opened(template.OID); err == nil && source != nil && d.LocaleNames == template.LocaleNames {
		copied := in.engine.Database(id)
		objects := source.catalog.Fork(copied) // It has no other users, so it is as good as frozen.
		in.databases.Lock()
		defer in.databases.Unlock()
		s.tx.doubtful = in.add(d.OID, copied, objects).oid
	}
	return id, err
}

func (s databaseCommands) DropStorage(d *catalog.Database) error {
	if d.Storage == catalog.NoStorage {
		return nil
	}
	s.tx.doubtful = d.OID
	return s.tx.storage.DropDatabase(d.Storage)
}
