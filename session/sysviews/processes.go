package sysviews

import (
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/types/datetime"
)

type pgStatActivity struct {
	DatID            *oid
	DatName          *name
	PID              int32
	LeaderPID        *int32 `sql:"leader_pid"`
	UseSysID         *oid
	UseName          *name
	Application      string       `sql:"application_name"`
	ClientAddress    *string      `sql:"client_addr"`
	ClientHost       *string      `sql:"client_hostname"`
	ClientPort       *int32       `sql:"client_port"`
	Start            *timestamptz `sql:"backend_start"`
	TransactionStart *timestamptz `sql:"xact_start"`
	QueryStart       *timestamptz `sql:"query_start"`
	StateChange      *timestamptz `sql:"state_change"`
	WaitClass        *string      `sql:"wait_event_type"`
	WaitEvent        *string      `sql:"wait_event"`
	State            *string
	XID              *xid   `sql:"backend_xid"`
	XMin             *xid   `sql:"backend_xmin"`
	QueryID          *int64 `sql:"query_id"`
	Query            string
	Kind             *string `sql:"backend_type"`
}

func listProcesses(s *source, add func(pgStatActivity)) {
	session, by := s.env.Session, s.env.Session.Authority()
	ids := session.Database().Engine().TransactionIDs()
	for _, p := range session.Backend().Processes().All() {
		status, event := p.Status(), p.Waits().Event()
		row := pgStatActivity{
			DatID: nonZero(p.Database), PID: p.PID, LeaderPID: nonZero(p.LeaderPID), Application: status.Application,
			Start: moment(p.Started), TransactionStart: moment(status.TransactionStart), QueryStart: moment(status.QueryStart),
			StateChange: moment(status.StateChange), WaitClass: nonZero(event.Class()), WaitEvent: nonZero(event.String()),
			State: nonZero(string(status.State)), XID: nonZero(xid(ids[p.PID])), Query: catalog.ClipName(parser.HidePasswords(status.Query), activity.QuerySize), Kind: new(string(p.Kind)),
		}
		if d := session.SharedCatalog().Database(p.Database); d != nil {
			row.DatName = new(name(d.Name))
		}
		if role := by.Shared.Role(p.Role); role != nil {
			row.UseSysID, row.UseName = new(role.OID), new(name(role.Name))
		}
		if p.Client.IsValid() {
			row.ClientAddress, row.ClientPort = new(p.Client.Addr().String()), new(int32(p.Client.Port()))
		} else if p.Kind == activity.ClientBackend || p.Kind == activity.WalSender {
			row.ClientPort = new(int32(-1)) // as for a Unix socket
		}
		if !by.SeesActivityOf(p.Role) {
			row = pgStatActivity{
				DatID: row.DatID, DatName: row.DatName, PID: row.PID, UseSysID: row.UseSysID, UseName: row.UseName,
				Application: row.Application, XID: row.XID, Query: "<insufficient privilege>",
			}
		}
		add(row)
	}
}

// moment returns a field that is NULL in place of the zero time.
func moment(t time.Time) *timestamptz {
	if t.IsZero() {
		return nil
	}
	return new(timestamptz(datetime.FromTime(t)))
}
