package access

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/spill"
)

// OpenSpace opens a statement's space, whose file goes where temp_tablespaces says.
func (c *Context) OpenSpace(space *spill.Space, limit int) {
	space.Open(c.Database.Engine(), limit)
	if names := c.Settings.Tablespaces.Temporary; len(names) > 0 {
		space.PutIn(catalog.StoredTablespace(c.Env.Session.Authority().TemporaryTablespace(names)))
	}
}
