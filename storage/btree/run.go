package btree

import "github.com/pgcalf/pgcalf/storage/entries"

// Run is a list of entries in encoded form.
type Run = entries.Run
