package pgcalf

import (
	"context"
	"fmt"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/backup"
)

// Backup copies db and all its SQL databases to dir, which must be empty or missing, while other
// connections go on writing. [Open] opens the copy, which has every transaction that had committed
// when Backup was called, and of any later one all or nothing. A database in memory, and so a fork,
// can be copied too.
//
// The copy is synced, and then verified as by "pgcalf check". After an error, or the end of ctx,
// nothing is left of it.
func (db *DB) Backup(ctx context.Context, dir string, options ...BackupOption) error {
	var chosen backup.Options
	for _, option := range options {
		option.apply(&chosen)
	}
	err := backup.OfInstance(ctx, db.instance, dir, chosen)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case pgerr.Is(err, pgerr.AdminShutdown):
		err = ErrClosed
	}
	return fmt.Errorf("pgcalf: %w", err)
}

// BackupOption configures [DB.Backup].
type BackupOption struct{ apply func(*backup.Options) }

// BackupProgress is how far [DB.Backup] has come.
type BackupProgress struct {
	Done, Total int64 // bytes; Total is an estimate, which may grow
	Verifying   bool  // all has been copied
}

// OnProgress has [DB.Backup] call report often, on the goroutine that called it.
func OnProgress(report func(BackupProgress)) BackupOption {
	return BackupOption{func(o *backup.Options) { o.Report = func(p backup.Progress) { report(BackupProgress(p)) } }}
}

// SkipVerify has [DB.Backup] return without reading the copy back.
func SkipVerify() BackupOption {
	return BackupOption{func(o *backup.Options) { o.SkipVerify = true }}
}
