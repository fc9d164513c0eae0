package session

import (
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
)

// Config returns what the instance was opened with, and its settings as they are now.
func (in *Instance) Config() Config {
	config := in.config
	config.Settings = in.Settings()
	return config
}

// Fork returns an independent instance in memory, with what had been committed at one instant. It
// shares the decoded catalogs, which are frozen meanwhile so that they agree with storage.
func (in *Instance) Fork(config Config) (*Instance, error) {
	defer in.shared.Freeze()()
	databases := in.openDatabases()
	for _, d := range databases {
		defer d.catalog.Freeze()()
	}
	engine, err := in.engine.Fork()
	if err == nil && config.Settings.Replication.WalLevel == settings.WalLogical {
		err = engine.LogInMemory(retention(config.Settings))
	}
	if err != nil {
		return nil, err
	}
	config.Dir, config.FS, config.Recover = "", nil, false
	fork := newInstance(config, in.configuration.Fork(config.Settings), engine)
	fork.shared = in.shared.Fork(engine.Database(storage.SharedDatabase))
	for _, d := range databases {
		if listed := fork.shared.Snapshot().Database(d.oid); listed != nil {
			stored := engine.Database(listed.Storage)
			fork.add(d.oid, stored, d.catalog.Fork(stored))
		}
	}
	fork.lookAfterTheRest()
	return fork, nil
}
