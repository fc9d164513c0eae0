package ddl

import (
	"fmt"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/slot"
)

// checkSlotsIdle fails if one of a database's logical slots is in use.
func (c *command) checkSlotsIdle(d *catalog.Database) error {
	active := 0
	for _, info := range c.Database.Engine().Slots().List() {
		if info.Database == d.OID && info.ActivePID != 0 {
			active++
		}
	}
	if active == 0 {
		return nil
	}
	count := "is 1 active slot"
	if active > 1 {
		count = fmt.Sprintf("are %d active slots", active)
	}
	return pgerr.New(pgerr.ObjectInUse, `database "%s" is used by an active logical replication slot`, d.Name).WithDetail("There %s.", count)
}

func (c *command) dropSlotsOf(d *catalog.Database) error {
	return c.Database.Engine().Slots().DropDatabase(d.OID, slot.Holder{PID: c.Env.Session.Identity().PID})
}
