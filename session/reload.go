package session

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/configuration"
	"github.com/pgcalf/pgcalf/settings"
)

// Settings returns the instance's values, as of the last reload.
func (in *Instance) Settings() *settings.Values { return in.configuration.State().Values }

// Reload reads the configuration files again, and logs the outcome. After an error nothing has changed.
func (in *Instance) Reload() error {
	logger := in.config.Logger
	err := in.configuration.Reload(func(before, after *configuration.State) error {
		if err := in.checkSettings(after.Values); err != nil {
			return err
		}
		for setting := range settings.All() {
			switch {
			case setting.Raw(before.Values) == setting.Raw(after.Values):
			case setting.Is(settings.Secret):
				logger.Info("parameter changed", "name", setting.Name)
			default:
				logger.Info("parameter changed", "name", setting.Name, "value", setting.Show(after.Values))
			}
		}
		for _, name := range after.Pending {
			logger.Warn("parameter cannot be changed without restarting the server", "name", name)
		}
		in.engine.Tune(int64(after.Values.MaxWalSize), after.Values.CheckpointTimeout)
		in.engine.Retain(retention(after.Values))
		in.autovacuum.Configure(after.Values)
		in.archiver.Configure(after.Values.Archive)
		return nil
	})
	if err != nil {
		logger.Error("the configuration has errors; no changes were applied", "error", err)
		return err
	}
	in.senders.Configure(in.synchronousStandbys)
	for _, d := range in.openDatabases() {
		d.autovacuum.ReviewAll()
	}
	if in.ReviewSubscriptions(); in.recovery != nil {
		in.recovery.Reloaded()
	}
	return nil
}

// checkSettings checks the instance's values against the default database, as Open does.
func (in *Instance) checkSettings(values *settings.Values) error {
	if d := in.opened(catalog.DefaultDatabaseOID); d != nil {
		return checkCompression(values, d.catalog.Snapshot())
	}
	return nil
}

// followReload gives the session the instance's new values, even in the states that it may roll back to.
func (s *Session) followReload() {
	s.configured = s.instance.configuration.State()
	values := s.configured.Values
	followed := map[*settings.Values]*settings.Values{nil: nil} // Those that were one stay one.
	held := []**settings.Values{&s.initial, &s.settings, &s.lasting, &s.tx.before.settings, &s.tx.before.lasting}
	for i := range s.tx.savepoints {
		held = append(held, &s.tx.savepoints[i].state.settings, &s.tx.savepoints[i].state.lasting)
	}
	for _, v := range held {
		if _, done := followed[*v]; !done {
			followed[*v] = (*v).Follow(values)
		}
		*v = followed[*v]
	}
}

func (s *Session) alterSystem(stmt *pg_query.VariableSetStmt) error {
	if s.sharesTransaction() || s.tx.pipelined {
		return pgerr.New(pgerr.ActiveSQLTransaction, "ALTER SYSTEM cannot run inside a transaction block")
	}
	store, all := s.instance.configuration, stmt.Kind == pg_query.VariableSetKind_VAR_RESET_ALL
	switch superuser := s.Authority().Superuser(); {
	case all && superuser:
		return store.Reset("")
	case all:
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to perform ALTER SYSTEM RESET ALL")
	case !superuser:
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, stmt.Name)
	}
	setting, err := settings.Lookup(stmt.Name)
	if err == nil {
		err = setting.CheckStorable()
	}
	if err != nil {
		return err
	}
	if stmt.Kind != pg_query.VariableSetKind_VAR_SET_VALUE && stmt.Kind != pg_query.VariableSetKind_VAR_SET_CURRENT {
		return store.Reset(stmt.Name)
	}
	if _, err := s.settings.Show(stmt.Name); err != nil { // A custom setting must be known already.
		return err
	}
	value, err := s.valueOf(stmt)
	if err != nil {
		return err
	}
	return store.Set(stmt.Name, value, func(alone *settings.Values) error {
		if alone.InitialLocale != "" { // It is too late, and the next Open would say so.
			return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, setting.Name)
		}
		return s.instance.checkSettings(alone)
	})
}

func (b backend) Configuration() *configuration.Store { return b.s.instance.configuration }

func (b backend) Reload() error { return b.s.instance.Reload() }
