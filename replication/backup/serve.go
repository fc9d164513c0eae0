package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/protocol"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/tablespace"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// Serve answers BASE_BACKUP, but for its last CommandComplete.
func Serve(ctx context.Context, s *session.Session, conn protocol.Conn, options []protocol.Option) (err error) {
	r, err := parseRequest(options)
	if err != nil {
		return err
	}
	b := &baseBackup{archives: archives{request: r, ctx: ctx, conn: conn, process: s.Process()}, session: s}
	defer b.process.StartTask(activity.Task{Kind: activity.BackingUp, Phase: "waiting for checkpoint to finish"})()
	if b.stored, err = s.Instance().Engine().BeginBackup(r.verify); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.stored.Close()) }()
	b.contents = contentsOf(s.Instance().Config(), b.stored)
	b.contents.apart = true
	b.linked = slices.DeleteFunc(slices.Clone(b.stored.Tablespaces), func(t storage.BackupTablespace) bool { return !t.Linked })
	if err := b.announce(); err != nil {
		return err
	}
	conn.CopyOut()
	if err := b.copy(); err != nil {
		return err
	}
	conn.CopyDone()
	b.sendPosition(b.stored.Stop)
	return nil
}

type baseBackup struct {
	archives
	session  *session.Session
	stored   *storage.Backup
	contents contents
	linked   []storage.BackupTablespace // each gets an archive of its own
}

func (b *baseBackup) enter(phase activity.Phase) {
	b.process.Advance(activity.BackingUp, func(t *activity.Task) { t.Phase = phase })
}

func (b *baseBackup) sendPosition(at wal.LSN) {
	b.conn.Result([]protocol.Column{{Name: "recptr", Type: types.Text}, {Name: "tli", Type: types.Int8}},
		[]*string{new(wal.FormatLSN(at)), new(fmt.Sprint(b.stored.History.TimelineAt(at)))})
	b.conn.Complete("SELECT")
}

// announce tells where the backup starts, and lists its archives.
func (b *baseBackup) announce() error {
	b.enter("estimating backup size")
	base, err := b.contents.size()
	if err != nil {
		return err
	}
	var rows [][]*string
	var total int64
	add := func(oid, location *string, size int64) {
		if rows = append(rows, []*string{oid, location, nil}); b.progress {
			rows[len(rows)-1][2], total = new(fmt.Sprint((size+1023)>>10)), total+size
		}
	}
	for _, t := range b.linked {
		add(new(fmt.Sprint(t.ID)), &t.Location, t.File.Size)
	}
	add(nil, nil, base)
	b.sendPosition(b.stored.Start)
	b.conn.Result([]protocol.Column{{Name: "spcoid", Type: types.Oid}, {Name: "spclocation", Type: types.Text}, {Name: "size", Type: types.Int8}}, rows...)
	b.conn.Complete("SELECT")
	b.process.Advance(activity.BackingUp, func(t *activity.Task) { t.Bytes.Total, t.Tablespaces.Total = total, int64(len(rows)) })
	return nil
}

func (b *baseBackup) copy() error {
	b.enter("streaming database files")
	// The client starts to stream the log when it knows from where.
	if err := b.conn.Flush(); err != nil {
		return err
	}
	b.began, b.reported = time.Now(), time.Now()
	for _, t := range b.linked {
		if err := b.send(fmt.Sprint(t.ID, ".tar"), t.Location, tablespace.LinkName(t.ID), func() error { return b.file(t.File) }); err != nil {
			return err
		}
	}
	if err := b.send(baseArchive, "", "", b.fillBase); err != nil || b.manifest == nil {
		return err
	}
	if err := b.conn.CopyData([]byte{manifestMessage}); err != nil {
		return err
	}
	_, err := b.transmit(b.manifest.text(b.stored))
	return err
}

func (b *baseBackup) fillBase() error {
	if err := b.contents.write(b); err != nil {
		return err
	}
	if err := b.addLinks(); err != nil {
		return err
	}
	last, err := ending(b.stored, b.label, b.log)
	if err == nil && b.wait {
		err = b.awaitArchive()
	}
	if err != nil {
		return err
	}
	if b.log {
		b.enter("transferring wal files")
	}
	return addFiles(b, last...)
}

func (b *baseBackup) addLinks() error {
	var lines []byte
	for _, t := range b.linked {
		if b.tablespaceMap {
			lines = tablespace.Link{ID: t.ID, Location: t.Location}.Append(lines)
		} else if err := b.link(tablespace.LinkName(t.ID), t.Location); err != nil {
			return err
		}
	}
	if !b.tablespaceMap {
		return nil
	}
	return b.file(storage.BackupBytes(tablespace.MapName, lines))
}

// awaitArchive ends the segment, unless that is up to a primary.
func (b *baseBackup) awaitArchive() error {
	engine, archiver := b.session.Instance().Engine(), b.session.Instance().Archiver()
	if !archiver.Active() {
		b.session.Notify(pgerr.New(pgerr.SuccessfulCompletion,
			"WAL archiving is not enabled; you must ensure that all required WAL segments are copied through other means to complete the backup"))
		return nil
	}
	b.enter("waiting for wal archiving to finish")
	if !engine.InRecovery() {
		if _, err := engine.SwitchLog(); err != nil {
			return err
		}
	}
	defer b.process.Waits().Begin(waitevent.BackupArchive).End()
	if err := archiver.Await(b.ctx, b.stored.Stop); err != nil {
		return err
	}
	b.session.Notify(pgerr.New(pgerr.SuccessfulCompletion, "all required WAL segments have been archived"))
	return nil
}
