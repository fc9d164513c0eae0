package sysviews

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// senderViews tell about replication slots and connections.
func senderViews() []definition {
	return []definition{
		declare(12227, "pg_stat_replication", listSenders),
		declare(12257, "pg_replication_slots", listSlots),
		declare(12262, "pg_stat_replication_slots", listSlotStats),
	}
}

func (s *source) engine() *storage.Engine { return s.env.Session.Database().Engine() }

type pgStatReplication struct {
	PID           int32
	UseSysID      oid
	UseName       *name
	Application   string       `sql:"application_name"`
	ClientAddress *string      `sql:"client_addr"`
	ClientHost    *string      `sql:"client_hostname"`
	ClientPort    *int32       `sql:"client_port"`
	Start         *timestamptz `sql:"backend_start"`
	XMin          *xid         `sql:"backend_xmin"`
	State         *string
	Sent          *lsn         `sql:"sent_lsn"`
	Written       *lsn         `sql:"write_lsn"`
	Flushed       *lsn         `sql:"flush_lsn"`
	Applied       *lsn         `sql:"replay_lsn"`
	WriteLag      *interval    `sql:"write_lag"`
	FlushLag      *interval    `sql:"flush_lag"`
	ApplyLag      *interval    `sql:"replay_lag"`
	Priority      *int32       `sql:"sync_priority"`
	SyncState     *string      `sql:"sync_state"`
	ReplyTime     *timestamptz `sql:"reply_time"`
}

func listSenders(s *source, add func(pgStatReplication)) {
	by := s.env.Session.Authority()
	lag := func(d time.Duration) *interval {
		if d == 0 {
			return nil
		}
		return new(interval(datetime.Interval{Micros: d.Microseconds()}.Encode(nil)))
	}
	for _, sender := range s.instance().Senders().List() {
		p := sender.Process
		row := pgStatReplication{PID: p.PID, UseSysID: p.Role, Application: p.Status().Application}
		if role := by.Shared.Role(p.Role); role != nil {
			row.UseName = new(name(role.Name))
		}
		if by.SeesActivityOf(p.Role) {
			if row.Start, row.ClientPort = moment(p.Started), new(int32(-1)); p.Client.IsValid() {
				row.ClientAddress, row.ClientPort = new(p.Client.Addr().String()), new(int32(p.Client.Port()))
			}
		}
		if by.HasPrivilegesOf(catalog.ReadAllStatsRole) {
			row.State, row.Sent, row.ReplyTime = new(string(sender.State)), knownLSN(sender.Sent), moment(sender.ReplyTime)
			row.Written, row.WriteLag = knownLSN(sender.Reported[senders.Written]), lag(sender.Lag[senders.Written])
			row.Flushed, row.FlushLag = knownLSN(sender.Reported[senders.Flushed]), lag(sender.Lag[senders.Flushed])
			row.Applied, row.ApplyLag = knownLSN(sender.Reported[senders.Applied]), lag(sender.Lag[senders.Applied])
			row.Priority, row.SyncState = new(int32(sender.Priority)), &sender.SyncState
		}
		add(row)
	}
}

// pgReplicationSlots has no xmin, since feedback is a position in the log, and decoding needs no old catalog.
type pgReplicationSlots struct {
	Name              name `sql:"slot_name"`
	Plugin            *name
	Kind              string `sql:"slot_type"`
	DatOID            *oid
	Database          *name
	Temporary, Active bool
	ActivePID         *int32 `sql:"active_pid"`
	XMin              *xid
	CatalogXMin       *xid    `sql:"catalog_xmin"`
	Restart           *lsn    `sql:"restart_lsn"`
	Confirmed         *lsn    `sql:"confirmed_flush_lsn"`
	Status            *string `sql:"wal_status"`
	SafeSize          *int64  `sql:"safe_wal_size"`
	TwoPhase          bool    `sql:"two_phase"`
	Conflicting       *bool
}

func listSlots(s *source, add func(pgReplicationSlots)) {
	for _, info := range s.engine().Slots().List() {
		row := pgReplicationSlots{
			Name: name(info.Name), Plugin: nonZero(name(info.Plugin)), Kind: "physical", DatOID: nonZero(info.Database), Temporary: info.Temporary,
			Active: info.ActivePID != 0, ActivePID: nonZero(info.ActivePID), Confirmed: knownLSN(info.Confirmed), TwoPhase: info.TwoPhase,
		}
		if info.Logical() {
			row.Kind, row.Conflicting = "logical", &info.Lost
		}
		if d := s.databases().Database(info.Database); d != nil {
			row.Database = new(name(d.Name))
		}
		if info.Lost {
			row.Status = new("lost")
		} else if info.Reserves() {
			status, safeSize := s.availability(info.Restart)
			row.Restart, row.Status, row.SafeSize = new(lsnOf(info.Restart)), &status, safeSize
		}
		add(row)
	}
}

// availability is wal_status and safe_wal_size.
func (s *source) availability(restart wal.LSN) (status string, safeSize *int64) {
	values, end := s.env.Session.Settings(), s.engine().LSN()
	if r := &values.Replication; r.MaxSlotWalKeepSize >= 0 {
		kept := wal.SegmentStart(wal.LSN(max(r.MaxSlotWalKeepSize, r.WalKeepSize)))
		if safeSize = new(int64(wal.SegmentStart(restart) + kept + wal.SegmentSize - end)); *safeSize <= 0 {
			return "unreserved", safeSize
		}
	}
	if int64(wal.SegmentStart(end)-wal.SegmentStart(restart)) > int64(values.MaxWalSize)+wal.SegmentSize {
		return "extended", safeSize
	}
	return "reserved", safeSize
}

type pgStatReplicationSlots struct {
	Name          string `sql:"slot_name"`
	Spill, Stream struct{ Txns, Count, Bytes int64 }
	Total         struct{ Txns, Bytes int64 }
	Reset         *timestamptz `sql:"stats_reset"`
}

func listSlotStats(s *source, add func(pgStatReplicationSlots)) {
	for _, info := range s.engine().Slots().List() {
		if info.Logical() {
			add(slotStats(info))
		}
	}
}

func slotStats(info slot.Info) pgStatReplicationSlots {
	row, n := pgStatReplicationSlots{Name: info.Name, Reset: moment(info.StatsReset)}, info.Stats
	row.Spill.Txns, row.Spill.Count, row.Spill.Bytes = n.SpillTxns, n.SpillCount, n.SpillBytes
	row.Stream.Txns, row.Stream.Count, row.Stream.Bytes = n.StreamTxns, n.StreamCount, n.StreamBytes
	row.Total.Txns, row.Total.Bytes = n.TotalTxns, n.TotalBytes
	return row
}
