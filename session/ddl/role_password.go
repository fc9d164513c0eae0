package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// setPassword gives a role a password, or given nil none.
func (c *command) setPassword(role *catalog.Role, password *pg_query.String) error {
	if role.Password = ""; password == nil {
		return nil
	}
	if password.Sval == "" {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		return nil
	}
	return pgerr.Unsupported("a password")
}
