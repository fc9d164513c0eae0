// Package feed joins a logical slot, the log, a decoder and an output plugin, for whoever wants the
// slot's changes: a replication connection, a SQL function or a Go program.
//
// Invariants:
//   - A Feed holds its slot from Open to Close, and only Confirm moves it.
//   - A slot is never confirmed past what has been decoded, or what its consumer said it had at the start.
//   - On a standby, only what has been replayed is decoded.
//
// This package is internal to pgcalf; its API may change.
package feed

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/session/slots"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/storage/wal"
)

const (
	// ToTheEnd is the limit of a Step that has none.
	ToTheEnd wal.LSN = math.MaxUint64
	// stepSize is how much of the log one Step decodes, unless a record is larger.
	stepSize = 128 << 10
	// publishInterval is how often the progress of a slot that stays in use is logged for standbys.
	publishInterval = time.Second
)

// Config says what is wanted of a slot.
type Config struct {
	// From is where the consumer has come to. Output begins there, unless the slot is further.
	From    wal.LSN
	Options []decode.Option
	Output  decode.Output
}

// Feed is a slot that is being decoded. One goroutine uses it, and after an error only to Confirm and Close.
type Feed struct {
	session *session.Session
	engine  *storage.Engine
	slot    *slot.Slot
	reader  *wal.Reader
	decoder *decode.Decoder

	progress  slot.Progress
	position  wal.LSN
	published time.Time
}

// Open acquires a slot for a session, and starts its plugin. The context is the plugin's.
func Open(ctx context.Context, s *session.Session, name string, config Config) (*Feed, error) {
	held, err := s.Slots().AcquireLogical(name)
	if err != nil {
		return nil, err
	}
	var f *Feed
	defer func() {
		if f == nil {
			held.Release()
		}
	}()
	plugin, err := newPlugin(ctx, s, held.State().Plugin, config)
	if err != nil {
		return nil, err
	}
	from := max(config.From, held.State().Confirmed)
	if progress := held.State().Progress; plugin.Capabilities().TwoPhase && !progress.TwoPhase {
		progress.TwoPhase, progress.TwoPhaseAt = true, from
		if err := held.Advance(progress); err != nil {
			return nil, err
		}
		if err := held.Save(); err != nil {
			return nil, err
		}
	}
	f = start(s, held, plugin, from)
	return f, nil
}

func start(s *session.Session, held *slot.Slot, plugin decode.Plugin, from wal.LSN) *Feed {
	engine, progress := s.Instance().Engine(), held.State().Progress
	return &Feed{
		session: s, engine: engine, slot: held, reader: engine.Log().NewReader(progress.Restart), progress: progress, position: progress.Confirmed,
		decoder: decode.New(decode.Config{
			Database: s.Database(), Codecs: s.Instance().Config().Codecs, Plugin: plugin, Start: from,
			TwoPhase: progress.TwoPhase, TwoPhaseAt: progress.TwoPhaseAt, WorkMem: int64(s.Settings().Replication.LogicalDecodingWorkMem),
		}),
	}
}

// Capabilities are the plugin's.
func (f *Feed) Capabilities() decode.Capabilities { return f.decoder.Plugin.Capabilities() }

// Position is how far the log has been decoded: every commit before it has been written, now or earlier.
func (f *Feed) Position() wal.LSN { return f.position }

// Step decodes some of the records that begin before a limit, and reports whether more of them can be read now.
func (f *Feed) Step(ctx context.Context, limit wal.LSN) (more bool, err error) {
	return f.StepUntil(ctx, limit, nil)
}

// StepUntil is Step that also stops after any record for which enough, unless it is nil, reports true.
func (f *Feed) StepUntil(ctx context.Context, limit wal.LSN, enough func() bool) (more bool, err error) {
	if err := context.Cause(ctx); err != nil {
		return false, err
	}
	defer func() {
		if stats := f.decoder.TakeStats(); stats != (decode.Stats{}) {
			f.slot.Count(slot.Stats(stats))
		}
	}()
	f.decoder.WorkMem = int64(f.session.Settings().Replication.LogicalDecodingWorkMem)
	limit = min(limit, slots.Readable(f.engine))
	if f.reader.Position() >= limit {
		return false, f.engine.Log().Err()
	}
	for pause := min(limit, f.reader.Position()+stepSize); f.reader.Position() < pause; {
		record, ok, err := f.reader.Next()
		if ok {
			err = f.decoder.Decode(ctx, record.Start, record.End, record.Data)
		}
		if err != nil || !ok {
			return false, err
		}
		if f.position = max(f.position, record.End); enough != nil && enough() {
			return false, nil
		}
	}
	return f.reader.Position() < limit, nil
}

// Ready returns a channel that is closed when Step may have more to decode.
func (f *Feed) Ready() <-chan struct{} {
	if recovery := f.engine.Recovery(); recovery != nil {
		return recovery.Beyond(f.reader.Position())
	}
	return f.engine.Log().Beyond(f.reader.Position())
}

// Confirm says that the consumer has everything up to a position, and needs it no more. It does not wait for the disk.
func (f *Feed) Confirm(upTo wal.LSN) error {
	next := f.progress
	next.Confirmed = max(next.Confirmed, min(upTo, max(f.position, min(f.decoder.Start, slots.Readable(f.engine)))))
	if next.Restart = max(next.Restart, f.decoder.RestartLSN(next.Confirmed)); next == f.progress {
		return nil
	}
	if err := f.slot.Advance(next); err != nil {
		return err
	}
	if f.progress = next; time.Since(f.published) >= publishInterval {
		f.published = time.Now()
		f.complain(f.slot.Publish())
	}
	return nil
}

// Close ends the decoding, and releases the slot.
func (f *Feed) Close() {
	defer f.slot.Release()
	f.stop()
}

func (f *Feed) stop() { f.complain(errors.Join(f.decoder.Close(), f.reader.Close())) }

// complain logs a failure that loses nothing.
func (f *Feed) complain(err error) {
	if err != nil {
		f.session.Instance().Config().Logger.Warn("logical decoding met a fault", "slot", f.slot.State().Name, "error", err)
	}
}
