package pgcalf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/upstream"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// FeedConfig says which changes a [Feed] gives.
type FeedConfig struct {
	// Slot names the replication slot that remembers what has been acknowledged. The name has only
	// lower-case letters, digits and underscores.
	Slot string
	// Publications names at least one that CREATE PUBLICATION has made.
	Publications []string
	// Database is the one that has them, or "" for postgres.
	Database string
}

// Feed gives the committed changes of some publications. It needs no closing, and is safe for concurrent use.
type Feed struct {
	db     *DB
	config FeedConfig

	mu           sync.Mutex
	acknowledged wal.LSN
	stream       *upstream.Stream // while a loop is running
}

// Feed returns the feed of a slot. If there is no such slot it makes one, which waits for the
// transactions that are writing and then has every change that commits later. The database must have
// been opened with Set("wal_level", "logical").
//
// A slot outlasts the program, and keeps the log from its oldest unacknowledged change on. Drop one
// that is no longer read, with SELECT pg_drop_replication_slot(name).
func (db *DB) Feed(ctx context.Context, config FeedConfig) (*Feed, error) {
	config.Publications, config.Database = append([]string(nil), config.Publications...), cmp.Or(config.Database, db.config.ConnConfig.Database)
	f := &Feed{db: db, config: config}
	if err := f.prepare(ctx); err != nil {
		return nil, f.explain(ctx, err)
	}
	return f, nil
}

func (f *Feed) prepare(ctx context.Context) error {
	if len(f.config.Publications) == 0 {
		return errors.New("it has no publication")
	}
	if err := slot.CheckName(f.config.Slot); err != nil {
		return err
	}
	conn, err := f.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, name := range f.config.Publications {
		if _, err := conn.Query(ctx, "SELECT count(*) FROM pg_get_publication_tables("+expr.QuoteLiteral(name)+")"); err != nil {
			return err
		}
	}
	if _, err := conn.Query(ctx, `CREATE_REPLICATION_SLOT "`+f.config.Slot+`" LOGICAL pgoutput (SNAPSHOT 'nothing')`); !pgerr.Is(err, pgerr.DuplicateObject) {
		return err
	}
	rows, err := conn.Query(ctx, "SELECT 1 FROM pg_replication_slots WHERE plugin = 'pgoutput' AND NOT two_phase AND database = current_database()"+
		" AND slot_name = "+expr.QuoteLiteral(f.config.Slot))
	if err == nil && len(rows) == 0 {
		return errors.New("the slot is for another database, another plugin or two-phase decoding")
	}
	return err
}

func (f *Feed) connect(ctx context.Context) (*upstream.Conn, error) {
	config := f.db.config.ConnConfig.Config.Copy()
	config.Database, config.RuntimeParams = f.config.Database, map[string]string{
		"replication": "database", "application_name": f.config.Slot, "wal_sender_timeout": "0", "statement_timeout": "0",
		"client_encoding": "UTF8", "DateStyle": "ISO", "IntervalStyle": "postgres", "extra_float_digits": "3", "bytea_output": "hex",
	}
	return upstream.Connect(ctx, upstream.Config{Direct: config, Logical: true})
}

// explain gives an error the form that the rest of the API has.
func (f *Feed) explain(ctx context.Context, err error) error {
	switch e, ours := errors.AsType[*pgerr.Error](err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case f.db.closing.Load():
		return ErrClosed
	case ours:
		err = &pgconn.PgError{Severity: "ERROR", Code: string(e.Code), Message: e.Message, Detail: e.Detail, Hint: e.Hint}
	}
	return fmt.Errorf("pgcalf: feed %q: %w", f.config.Slot, err)
}

// Changes yields the changes of each transaction that has not been acknowledged, in the order of their
// commits, and then waits for more. So every loop starts after the last acknowledged transaction.
//
// An error is the last thing that it yields: ctx.Err() when ctx ends, and [ErrClosed] after [DB.Close].
// One loop at a time may read a slot. Its body may use the database, and take as long as it likes.
func (f *Feed) Changes(ctx context.Context) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		if err := f.read(ctx, yield); err != nil {
			yield(Change{}, f.explain(ctx, err))
		}
	}
}

// read returns nil if the loop was left.
func (f *Feed) read(ctx context.Context, yield func(Change, error) bool) error {
	conn, err := f.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := f.start(context.WithoutCancel(ctx), conn)
	if err != nil {
		return err
	}
	defer stream.Close()
	failed := false
	defer func() { f.stop(failed) }()
	defer context.AfterFunc(ctx, stream.End)()
	for r := newChangeReader(f); ctx.Err() == nil; {
		m, err := stream.Receive()
		if failed = err != nil && !errors.Is(err, io.EOF); err != nil {
			return err
		}
		if m.Data == nil && r.between {
			f.passOver(r.lastEnd, m.End)
		}
		changes, err := r.read(m.Data)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if !yield(change, nil) {
				return nil
			}
		}
	}
	return ctx.Err()
}

func (f *Feed) start(ctx context.Context, conn *upstream.Conn) (*upstream.Stream, error) {
	var names []string
	for _, name := range f.config.Publications {
		names = append(names, `"`+strings.NewReplacer(`"`, `""`, "'", "''").Replace(name)+`"`)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	command := fmt.Sprintf(`START_REPLICATION SLOT "%s" LOGICAL %s (proto_version '1', publication_names '%s')`,
		f.config.Slot, wal.FormatLSN(f.acknowledged), strings.Join(names, ","))
	stream, _, err := conn.Start(ctx, command, func() (_, _ time.Duration) { return 0, 0 })
	if stream == nil {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	f.stream = stream
	f.report()
	return stream, nil
}

// stop returns once the slot is free, and knows of every acknowledgement.
func (f *Feed) stop(failed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !failed {
		_, _ = f.stream.Finish() // At worst, changes come again.
	}
	f.stream = nil
}

func (f *Feed) report() {
	f.stream.Report(upstream.Position{Write: f.acknowledged, Flush: f.acknowledged, Apply: f.acknowledged})
}

// passOver lets go of a stretch of the log that had nothing for the feed, if all before it is acknowledged.
func (f *Feed) passOver(from, to wal.LSN) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.acknowledged >= from {
		f.acknowledged = max(f.acknowledged, to)
		f.report()
	}
}

// Ack acknowledges every transaction that ends with or before a change that the feed gave. A transaction
// is acknowledged only whole: see [Change.Last]. Ack may be called within a loop over [Feed.Changes], where it
// does not wait, or after one.
//
// Acknowledged changes do not come again, unless the process dies before the slot has been saved.
func (f *Feed) Ack(ctx context.Context, change Change) error {
	if change.feed != f {
		return fmt.Errorf("pgcalf: feed %q did not give the change", f.config.Slot)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.acknowledged = max(f.acknowledged, change.position); f.stream != nil {
		f.report()
		return nil
	}
	conn, err := f.connect(ctx)
	if err == nil {
		defer conn.Close()
		_, err = conn.Query(ctx, fmt.Sprintf("SELECT pg_replication_slot_advance(slot_name, '%s') FROM pg_replication_slots WHERE slot_name = '%s' AND confirmed_flush_lsn < '%[1]s'",
			wal.FormatLSN(f.acknowledged), f.config.Slot))
	}
	if err != nil {
		return f.explain(ctx, err)
	}
	return nil
}
