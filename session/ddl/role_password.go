package ddl

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/password"
)

// setPassword gives a role a password, or given nil none.
func (c *command) setPassword(role *catalog.Role, written *pg_query.String) (err error) {
	if role.Password = ""; written == nil {
		return nil
	}
	if written.Sval == "" {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		return nil
	}
	role.Password, err = password.Verifier(written.Sval, c.Settings.SCRAMIterations)
	return err
}
