package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/session/archive"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// RecoveryPlan says how to recover a directory that has a signal file, and whose engine has replayed nothing yet.
// Values gives the settings of the moment.
func RecoveryPlan(engine *storage.Engine, dir string, values func() *settings.Values, logger *slog.Logger) (plan standby.Plan, err error) {
	v := values()
	_, err = os.Stat(filepath.Join(dir, standby.SignalFile))
	follows := err == nil
	if !follows && v.Archive.RestoreCommand == "" {
		return plan, pgerr.New(pgerr.InvalidParameterValue, "must specify restore_command when standby mode is not enabled")
	}
	plan.Archive = &restorer{dir: dir, values: values, logger: logger, follows: follows}
	plan.Action = standby.Action(slices.Index([]string{"pause", "promote", "shutdown"}, v.RecoveryTarget.Action))
	switch timeline := v.RecoveryTarget.Timeline; timeline {
	case "latest":
	case "current":
		plan.Timeline = standby.CurrentTimeline
	default:
		number, err := strconv.ParseUint(timeline, 0, 31)
		if err != nil || number == 0 {
			return plan, errInvalid("recovery_target_timeline", timeline)
		}
		plan.Timeline = wal.Timeline(number)
	}
	plan.Target, err = targetOf(engine, dir, v)
	return plan, err
}

func errInvalid(setting, value string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, setting, value)
}

// restorer is the standby.Archive of restore_command.
type restorer struct {
	dir     string
	values  func() *settings.Values
	logger  *slog.Logger
	follows bool // a primary, which may be in the middle of archiving a file
	oldest  atomic.Pointer[string]
}

func (r *restorer) Fetch(ctx context.Context, name string) ([]byte, error) {
	command := archive.Command{Setting: "restore_command", Text: r.values().Archive.RestoreCommand}
	if command.Text == "" {
		return nil, fs.ErrNotExist
	}
	oldest, temporary := wal.SegmentName(0, 0), path.Join(storage.LogDirectory, "RECOVERYXLOG")
	if known := r.oldest.Load(); known != nil {
		oldest = *known
	}
	file := filepath.Join(r.dir, temporary)
	if err := errors.Join(vfs.OS{}.MakeDir(filepath.Dir(file)), os.RemoveAll(file)); err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file) }() // The next Fetch tries again.
	if err := command.Run(ctx, r.dir, archive.Placeholders{'f': name, 'p': temporary, 'r': oldest}); archive.Declined(err) {
		r.logger.Debug("could not restore a file from the archive", "name", name, "error", err)
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, fmt.Errorf("could not restore file %q from archive: %w", name, err)
	}
	info, err := os.Stat(file)
	if err != nil {
		r.logger.Warn("restore_command returned a zero exit status, but made no file", "name", name)
		return nil, err
	}
	switch _, _, segment := wal.ParseSegmentName(name); {
	case segment && info.Size() < wal.SegmentSize && r.follows:
		return nil, fs.ErrNotExist
	case segment && info.Size() < wal.SegmentSize || info.Size() > wal.SegmentSize:
		return nil, pgerr.New(pgerr.DataCorrupted, `archive file "%s" has wrong size: %d instead of %d`, name, info.Size(), wal.SegmentSize)
	}
	r.logger.Info("restored a file from the archive", "name", name)
	return os.ReadFile(file)
}

func (r *restorer) Restarted(ctx context.Context, oldest string) {
	r.oldest.Store(&oldest)
	r.run(ctx, archive.Command{Setting: "archive_cleanup_command", Text: r.values().Archive.CleanupCommand}, oldest)
}

func (r *restorer) Ended(ctx context.Context, oldest string) {
	r.run(ctx, archive.Command{Setting: "recovery_end_command", Text: r.values().Archive.EndCommand}, oldest)
}

func (r *restorer) run(ctx context.Context, command archive.Command, oldest string) {
	if command.Text == "" {
		return
	}
	if err := command.Run(ctx, r.dir, archive.Placeholders{'r': oldest}); err != nil {
		r.logger.Warn("a command failed", "error", err)
	}
}
