package query

import "github.com/pgcalf/pgcalf/types"

// Transition says that a Table is the old or the new rows that a trigger of another is shown.
type Transition struct {
	Table types.OID
	Old   bool
}
