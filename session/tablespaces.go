package session

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/acl"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

// checkTablespaces checks a setting that SET has changed, if it names tablespaces. One that is dropped
// later is passed over.
func (s *Session) checkTablespaces(setting string, v *settings.Tablespaces) error {
	switch setting {
	case "default_tablespace":
		if v.Default != "" && s.SharedCatalog().TablespaceByName(v.Default) == nil {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, setting, v.Default).
				WithDetail(`Tablespace "%s" does not exist.`, v.Default)
		}
	case "temp_tablespaces":
		for _, name := range v.Temporary {
			switch by, t := s.Authority(), s.SharedCatalog().TablespaceByName(name); {
			case name == "":
			case t == nil:
				return catalog.UndefinedTablespace(name)
			case t.OID != by.Shared.Database(by.Database).DefaultTablespace() && !by.Has(by.Shared, catalog.SecurableOf(t), acl.Create):
				return catalog.SecurableOf(t).Denied()
			}
		}
	}
	return nil
}
