package pgcalf

import (
	"context"
	"fmt"

	"github.com/pgcalf/pgcalf/replication/backup"
	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/session"
)

// ErrRecoveryTargetReached is the error of [Open] or [DB.AwaitRecovery] when recovery has reached
// its target and recovery_target_action is shutdown.
var ErrRecoveryTargetReached error = standby.ErrShutdown

func recoveryPlan(in *session.Instance) (standby.Plan, error) {
	config := in.Config()
	return backup.RecoveryPlan(in.Engine(), config.Dir, in.Settings, config.Logger)
}

// InRecovery reports whether the database is a standby, or a backup that is still being recovered.
// It then takes only reads.
func (db *DB) InRecovery() bool { return db.instance.Engine().InRecovery() }

// Promote makes a standby a primary, as pg_promote does: it replays what it has received, begins a new
// timeline, and lets its connections write from their next transaction on. If ctx ends first, the promotion goes on.
func (db *DB) Promote(ctx context.Context) error {
	if err := db.standby.Promote(ctx); err != nil {
		return fmt.Errorf("pgcalf: %w", err)
	}
	return nil
}

// AwaitRecovery returns nil once the database is not in recovery. If recovery has failed or shut
// down it returns why; the database then takes no connections, and can only be closed.
func (db *DB) AwaitRecovery(ctx context.Context) error {
	if err := db.standby.Await(ctx); err != nil {
		return fmt.Errorf("pgcalf: %w", err)
	}
	return nil
}
