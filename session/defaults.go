package session

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/settings"
)

// withDefaults gives a new session what ALTER ROLE and ALTER DATABASE have set, beneath what its client asked
// for. One that is no longer valid is logged and passed over, so that it locks nobody out.
func (in *Instance) withDefaults(v *settings.Values, role *catalog.Role, by catalog.Authority, objects *catalog.Snapshot) *settings.Values {
	apply := func(source settings.Source, options []catalog.Option) {
		for _, o := range options {
			next, err := v.Give(o.Name, o.Value, settings.Origin{Source: source})
			if err == nil && next != v {
				err = checkDefault(o.Name, next, by, objects)
			}
			if err != nil {
				in.config.Logger.Warn("a stored setting was not applied", "name", o.Name, "user", role.Name, "error", err)
			} else {
				v = next
			}
		}
	}
	apply(settings.FromDatabaseUser, role.Settings[by.Database])
	apply(settings.FromUser, role.Settings[0])
	if d := by.Shared.Database(by.Database); d != nil {
		apply(settings.FromDatabase, d.Settings)
	}
	apply(settings.FromGlobal, by.Shared.Role(catalog.SuperuserOID).EveryonesSettings)
	return v
}

// checkDefault checks the settings whose choices are in the catalog.
func checkDefault(name string, v *settings.Values, by catalog.Authority, objects *catalog.Snapshot) (err error) {
	switch name {
	case settings.RoleSetting:
		_, err = startingRole(by, v)
	case "default_toast_compression":
		err = checkCompression(v, objects)
	}
	return err
}

func (s databaseCommands) CheckDefault(setting *settings.Setting, value string) error {
	next, err := s.settings.Set(setting.Name, value)
	if err == nil {
		err = setting.CheckStorable()
	}
	if err != nil {
		return err
	}
	return checkDefault(setting.Name, next, s.Authority(), s.Catalog())
}
