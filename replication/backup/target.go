package backup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/standby"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/vfs"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// targetOf returns nil if recovery goes to the end of the log.
func targetOf(engine *storage.Engine, dir string, v *settings.Values) (standby.Target, error) {
	t := v.RecoveryTarget
	at := side{standby.StopBefore, "before"}
	if t.Inclusive {
		at = side{standby.StopAfter, "after"}
	}
	switch set := slices.DeleteFunc([]string{t.Immediate, t.LSN, t.Name, t.Time, t.XID}, func(value string) bool { return value == "" }); {
	case len(set) > 1:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "multiple recovery targets specified").
			WithDetail("At most one of recovery_target, recovery_target_lsn, recovery_target_name, recovery_target_time, recovery_target_xid may be set.")
	case t.Immediate != "":
		return endOfBackup(dir, t.Immediate)
	case t.LSN != "":
		return atLSN(t.LSN, at, engine.LSN())
	case t.Name != "":
		return atName(t.Name), nil
	case t.Time != "":
		return atTime(t.Time, t.Inclusive, v, engine.LastCommitTime())
	case t.XID != "":
		return atTransaction(t.XID, at)
	}
	return nil, nil
}

type side struct {
	verdict standby.Verdict
	word    string
}

// A stop is a target that gives a reason at its record, and "" at any other.
type stop struct {
	verdict   standby.Verdict
	reason    func(storage.Point) string
	immediate bool
}

func (s stop) Immediate() bool { return s.immediate }

func (s stop) Judge(p storage.Point) (standby.Verdict, string) {
	if reason := s.reason(p); reason != "" {
		return s.verdict, reason
	}
	return standby.Continue, ""
}

func endOfBackup(dir, value string) (standby.Target, error) {
	if value != "immediate" {
		return nil, errInvalid("recovery_target", value)
	}
	start, end, err := storage.BackupRange(vfs.OS{}, dir)
	return stop{standby.StopAfter, func(p storage.Point) string {
		if p.End < end {
			return ""
		}
		return "reached consistency"
	}, start == end}, err
}

func errPassed(format string, args ...any) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "requested recovery stop point is before consistent recovery point").
		WithDetail(format, args...).WithHint("Restore a backup that is older than the target.")
}

func atLSN(text string, at side, from wal.LSN) (standby.Target, error) {
	value, err := types.LSN.IO.Parse(nil, text, -1)
	if err != nil {
		return nil, errInvalid("recovery_target_lsn", text)
	}
	if value.LSN() < from {
		return nil, errPassed("Recovery begins at %s.", wal.FormatLSN(from))
	}
	return stop{verdict: at.verdict, reason: func(p storage.Point) string {
		if p.Start < value.LSN() {
			return ""
		}
		return at.word + " LSN " + wal.FormatLSN(p.Start)
	}}, nil
}

func atName(name string) standby.Target {
	return stop{verdict: standby.StopAfter, reason: func(p storage.Point) string {
		if p.Kind != storage.PointNamed || p.Name != name {
			return ""
		}
		return fmt.Sprintf("at restore point %q", name)
	}}
}

func ends(p storage.Point) bool { return p.Kind == storage.PointCommit || p.Kind == storage.PointAbort }

// atTime stops before the first commit that is too late, since several may have the same time.
func atTime(text string, inclusive bool, v *settings.Values, lastCommit time.Time) (standby.Target, error) {
	value, err := types.Timestamptz.IO.Parse(&types.Style{Zone: v.Zone, DateOrder: v.DateOrder}, text, -1)
	if err != nil || slices.Contains([]string{"now", "today", "tomorrow", "yesterday", "infinity", "-infinity"}, strings.ToLower(strings.TrimSpace(text))) {
		return nil, errInvalid("recovery_target_time", text)
	}
	limit := datetime.Timestamp(value.Int)
	if inclusive {
		limit++
	}
	if !lastCommit.IsZero() && datetime.FromTime(lastCommit) >= limit {
		return nil, errPassed("The data has a commit of %s already.", formatTime(lastCommit))
	}
	return stop{verdict: standby.StopBefore, reason: func(p storage.Point) string {
		if !ends(p) || p.Time.IsZero() || datetime.FromTime(p.Time) < limit {
			return ""
		}
		return "before " + formatTime(p.Time)
	}}, nil
}

func formatTime(t time.Time) string { return t.UTC().Format(time.DateTime + ".999999-07") }

// atTransaction compares the low 32 bits, which are all that xmin shows.
func atTransaction(text string, at side) (standby.Target, error) {
	xid, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		return nil, errInvalid("recovery_target_xid", text)
	}
	return stop{verdict: at.verdict, reason: func(p storage.Point) string {
		if !ends(p) || uint32(p.XID) != uint32(xid) {
			return ""
		}
		return fmt.Sprint(at.word, " transaction ", p.XID)
	}}, nil
}
