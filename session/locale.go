package session

import (
	"context"
	"errors"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// applyInitialLocale gives the databases of an instance in which nothing has been made the locale that its settings ask for.
func (in *Instance) applyInitialLocale() error {
	given, listed := in.config.Settings.InitialLocale, in.shared.Snapshot()
	template := listed.Database(catalog.Template0OID)
	if given == "" || template == nil || in.engine.InRecovery() {
		return nil
	}
	wanted, err := catalog.NamedLocale(given)
	if err != nil || wanted.Locale() == template.Locale() {
		return err
	}
	var databases []*catalog.Database
	for _, oid := range []types.OID{catalog.DefaultDatabaseOID, catalog.Template0OID, catalog.Template1OID} {
		d := listed.Database(oid)
		if unused, err := in.isUnused(d); err != nil {
			return err
		} else if !unused {
			return pgerr.New(pgerr.InvalidParameterValue, `initial_locale "%s" is not the locale that the instance was made with`, given).
				WithHint("Leave it unset, and give a new database its locale with CREATE DATABASE.")
		}
		d = new(*d)
		d.LocaleNames, databases = wanted, append(databases, d)
	}
	tx, changes := in.engine.Database(storage.SharedDatabase).NewTx(), in.shared.NewTx()
	for _, d := range databases {
		if err := changes.Edit(context.Background(), tx).Put(d); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return changes.Commit(tx, true)
}

func (in *Instance) isUnused(d *catalog.Database) (bool, error) {
	if d == nil || d.Storage == catalog.NoStorage {
		return d != nil, nil
	}
	objects, err := catalog.Open(in.engine.Database(d.Storage), new(catalog.Snapshot))
	return err == nil && objects.Unused(), err
}
