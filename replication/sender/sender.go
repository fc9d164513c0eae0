// Package sender serves a replication connection: its commands, and the streams of START_REPLICATION.
//
// Invariants:
//   - Only what is flushed is sent.
//   - The connection's goroutine does all the writing. During a stream a second one reads the client's
//     replies, so an acknowledgement never waits behind sending, and a third minds wal_sender_timeout.
//   - Output is flushed after each bounded step of work: many commits share a write when the sender is behind,
//     and none waits for another.
//
// This package is internal to pgcalf; its API may change.
package sender

import (
	"context"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/backup"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/session/senders"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Sender runs the commands of one connection.
type Sender struct {
	instance *session.Instance
	session  *session.Session
	engine   *storage.Engine
	conn     protocol.Conn
}

// New returns the Sender of a session that logged in for replication.
func New(s *session.Session, conn protocol.Conn) *Sender {
	return &Sender{instance: s.Instance(), session: s, engine: s.Database().Engine(), conn: conn}
}

// Query runs the text of a Query message: a command, or in a database SQL.
func (s *Sender) Query(text string) error {
	s.session.DropSlotSnapshot()
	if err := types.ValidateText(text); err != nil {
		return err
	}
	command, err := protocol.Parse(text)
	show, isShow := command.(*protocol.Show)
	switch {
	case s.inDatabase() && (command == nil || isShow):
		return s.session.Query(text)
	case command == nil:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot execute SQL commands in WAL sender for physical replication")
	case err != nil:
		return err
	case isShow:
		return s.session.Query(`SHOW "` + strings.ReplaceAll(strings.Join(show.Name, "."), `"`, `""`) + `"`)
	}
	if err := s.session.RunCommand(text, func(ctx context.Context) error { return s.run(ctx, command) }); err != nil {
		return err
	}
	s.conn.Complete(command.Tag())
	return nil
}

func (s *Sender) inDatabase() bool { return s.session.Identity().DatabaseOID != 0 }

func (s *Sender) run(ctx context.Context, command protocol.Command) error {
	switch c := command.(type) {
	case *protocol.IdentifySystem:
		s.identifySystem()
		return nil
	case *protocol.TimelineHistory:
		return s.timelineHistory(c.Timeline)
	case *protocol.CreateSlot:
		return s.createSlot(ctx, c)
	case *protocol.ReadSlot:
		return s.readSlot(c.Name)
	case *protocol.DropSlot:
		return s.session.Slots().Drop(ctx, c.Name, c.Wait)
	}
	if s.session.Status() != 'I' {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", command.Tag())
	}
	switch c := command.(type) {
	case *protocol.StartPhysical:
		return s.streamLog(ctx, c)
	case *protocol.StartLogical:
		return s.streamChanges(ctx, c)
	case *protocol.BaseBackup:
		s.engine.TimeCommits()
		s.session.Sender().Enter(senders.Backup)
		defer s.session.Sender().Enter(senders.Startup)
		return backup.Serve(ctx, s.session, s.conn, c.Options)
	}
	return pgerr.Unsupported("%s", command.Tag())
}

func textColumn(name string) protocol.Column   { return protocol.Column{Name: name, Type: types.Text} }
func numberColumn(name string) protocol.Column { return protocol.Column{Name: name, Type: types.Int8} }

func number(n uint64) *string     { return new(strconv.FormatUint(n, 10)) }
func position(at wal.LSN) *string { return new(wal.FormatLSN(at)) }

// orNull makes NULL of "".
func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func (s *Sender) identifySystem() {
	var database string
	if s.inDatabase() {
		database = s.session.SharedCatalog().Database(s.session.Identity().DatabaseOID).Name
	}
	s.conn.Result([]protocol.Column{textColumn("systemid"), numberColumn("timeline"), textColumn("xlogpos"), textColumn("dbname")},
		[]*string{number(s.engine.SystemID()), number(uint64(s.engine.History().Timeline)), position(s.engine.LogStats().Flushed), orNull(database)})
}

func (s *Sender) timelineHistory(t wal.Timeline) error {
	history, name := s.engine.History().Of(t), wal.HistoryFileName(t)
	if history == nil || t == wal.FirstTimeline {
		return pgerr.New(pgerr.UndefinedFile, `could not open file "pg_wal/%s": No such file or directory`, name)
	}
	s.conn.Result([]protocol.Column{textColumn("filename"), textColumn("content")}, []*string{&name, new(string(history.Text()))})
	return nil
}
