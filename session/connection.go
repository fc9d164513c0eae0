package session

import (
	"maps"
	"slices"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/session/notify"
	"github.com/pgcalf/pgcalf/types"
)

// connection is a session's expr.Connection.
type connection struct{ *Session }

// Connection returns what the session keeps for its client.
func (s *Session) Connection() expr.Connection { return connection{s} }

// Inbox returns where the notifications are that the client may be sent now. It is nil in a
// transaction, and if the session has never listened.
func (s *Session) Inbox() *notify.Endpoint {
	if s.tx.phase != idle || s.channels.Arrived() == nil {
		return nil
	}
	return s.channels
}

func (c connection) Notify(channel, payload string) error {
	if err := c.checkNotStandby("NOTIFY"); err != nil {
		return err
	}
	if err := c.refuseInWorker("send notifications"); err != nil {
		return err
	}
	return c.channels.Notify(channel, payload)
}

func (c connection) Channels() []string {
	if c.isWorker() {
		return nil
	}
	return c.channels.Channels()
}

func (c connection) QueueUsage() float64 { return c.database.notifications.Usage() }

func (c connection) PreparedStatements() (list []expr.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(c.prepared)) {
		p := c.prepared[name]
		if p.listing == nil {
			continue
		}
		listed := *p.listing
		if listed.Params = p.params; p.result.HasRows {
			listed.Result = []*types.Type{}
		}
		for _, column := range p.result.Columns {
			listed.Result = append(listed.Result, column.Typ)
		}
		list = append(list, listed)
	}
	return list
}

func (c connection) Cursors() (list []expr.Cursor) {
	for _, portals := range []map[string]*portal{c.held, c.portals} {
		for _, name := range slices.Sorted(maps.Keys(portals)) {
			list = append(list, portals[name].cursor.Cursor)
		}
	}
	return list
}
