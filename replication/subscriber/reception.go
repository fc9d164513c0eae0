package subscriber

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/replication/upstream"
	"github.com/pgcalf/pgcalf/storage/logical"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// runsAhead is how many runs of messages may be on their way to the worker, and maxRun how long each may be.
	runsAhead = 8
	maxRun    = 4096
)

// A reception is a worker's stream, with a goroutine that reads ahead and one that makes progress durable and reports it.
type reception struct {
	worker *worker
	stream *upstream.Stream
	cancel context.CancelFunc
	ended  sync.WaitGroup

	filled, emptied chan []upstream.Message
	failure         error // set before filled is closed
	run             []upstream.Message
	next            int

	// position is the publisher's, before which the worker has dealt with every commit.
	position wal.LSN
	applied  atomic.Uint64 // the position that is to be reported
	advanced chan struct{}
}

// startCommand asks for as much as the publisher's version has. A table that catches up gets only whole transactions.
func startCommand(sub *catalog.Subscription, slot string, from wal.LSN, version int, leading bool) string {
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	var names []string
	for _, name := range sub.Publications {
		names = append(names, quotedName(name))
	}
	protocol := min(max(version-12, pgoutput.BasicVersion), pgoutput.ParallelVersion)
	options := fmt.Sprintf("proto_version '%d', publication_names %s", protocol, quoted(strings.Join(names, ",")))
	switch {
	case !leading || sub.Streaming == catalog.StreamingOff || protocol < pgoutput.StreamingVersion:
	case sub.Streaming == catalog.StreamingParallel && protocol >= pgoutput.ParallelVersion:
		options += ", streaming 'parallel'"
	default:
		options += ", streaming 'on'"
	}
	if leading && sub.TwoPhase == catalog.TwoPhaseEnabled && protocol >= pgoutput.TwoPhaseVersion {
		options += ", two_phase 'on'"
	}
	if version >= 16 {
		options += ", origin " + quoted(sub.Origin)
	}
	if sub.Binary && version >= 14 {
		options += ", binary 'true'"
	}
	if leading && sub.DDL {
		options += ", ddl 'on'"
	}
	if leading && sub.Sequences {
		options += ", sequences 'on'"
	}
	return fmt.Sprintf("START_REPLICATION SLOT %s LOGICAL %s (%s)", quotedName(slot), wal.FormatLSN(from), options)
}

func (w *worker) receive(p *publisher, slot string, from wal.LSN, table types.OID) (*reception, error) {
	command := startCommand(w.sub, slot, from, p.conn.ServerVersion, table == 0)
	timing := func() (time.Duration, time.Duration) {
		values := &w.supervisor.instance.Settings().Replication
		return values.ReceiverStatusInterval, values.ReceiverTimeout
	}
	stream, _, err := p.conn.Start(w.ctx(), command, timing)
	// The sender of the worker before this one may not have noticed yet that it has gone.
	for pause := time.Millisecond; pgerr.Is(err, pgerr.ObjectInUse) && pause < time.Second && w.ctx().Err() == nil; pause *= 2 {
		time.Sleep(pause)
		stream, _, err = p.conn.Start(w.ctx(), command, timing)
	}
	if stream == nil {
		return nil, remoteError(cmp.Or(err, io.ErrUnexpectedEOF), pgerr.ProtocolViolation, "could not start WAL streaming")
	}
	ctx, cancel := context.WithCancel(w.ctx())
	r := &reception{
		worker: w, stream: stream, cancel: cancel, position: from, advanced: make(chan struct{}, 1),
		filled: make(chan []upstream.Message, runsAhead), emptied: make(chan []upstream.Message, runsAhead+2),
	}
	origin := w.replica.Storage().Origin().ID
	r.spawn(func() { r.readAhead(ctx) })
	r.spawn(func() { r.reportProgress(ctx, origin) })
	return r, nil
}

func (r *reception) spawn(work func()) {
	r.ended.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				r.worker.replica.Stop(pgerr.FromPanic(cause))
			}
		}()
		work()
	})
}

// close closes the connection too.
func (r *reception) close() {
	r.cancel()
	r.stream.Close()
	r.ended.Wait()
}

func (r *reception) readAhead(ctx context.Context) {
	defer close(r.filled)
	for heard := (activity.Reception{}); r.failure == nil; {
		var run []upstream.Message
		select {
		case run = <-r.emptied:
		default:
		}
		for len(run) == 0 || len(run) < maxRun && r.stream.Ready() {
			m, err := r.stream.Receive()
			if r.failure = err; err != nil {
				break
			}
			if run, heard.Received = append(run, m), max(heard.Received, m.End); m.Data == nil {
				heard.LatestEnd, heard.LatestTime = m.End, m.Sent()
			}
		}
		if len(run) == 0 {
			return
		}
		heard.Sent, heard.Arrived = run[len(run)-1].Sent(), time.Now()
		r.worker.supervisor.instance.Subscribing().Publish(&r.worker.status, heard)
		select {
		case r.filled <- run:
		case <-ctx.Done():
			r.failure = context.Cause(ctx)
		}
	}
}

// reportProgress flushes at once, for the sake of a publisher that waits. Under load each flush covers many commits.
func (r *reception) reportProgress(ctx context.Context, origin logical.OriginID) {
	for {
		select {
		case <-r.advanced:
		case <-ctx.Done():
			return
		}
		at := r.applied.Load()
		if err := r.worker.engine().FlushOrigin(origin); err != nil {
			r.worker.replica.Stop(err)
			return
		}
		r.stream.Report(upstream.Position{Write: at, Flush: at, Apply: at})
	}
}

func (r *reception) advance(to wal.LSN) { r.position = max(r.position, to) }

// report has the position made durable and sent. The worker calls it before anything that may take long.
func (r *reception) report() {
	if r.applied.Load() != r.position {
		r.applied.Store(r.position)
		signal(r.advanced)
	}
}

// message returns the next one, which lasts until the next call, or nil if wake came first.
func (r *reception) message(wake <-chan struct{}) (*upstream.Message, error) {
	if r.next == len(r.run) {
		if r.report(); r.run != nil {
			clear(r.run)
			r.emptied <- r.run[:0]
		}
		r.worker.replica.Rest()
		r.run, r.next = nil, 0
		select {
		case r.run = <-r.filled:
		case <-wake:
			return nil, nil
		}
		if err := context.Cause(r.worker.ctx()); err != nil {
			return nil, err
		}
		if r.run == nil {
			return nil, streamError(r.failure)
		}
	}
	r.next++
	return &r.run[r.next-1], nil
}

func streamError(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return err
	case errors.Is(err, upstream.ErrTimeout):
		return pgerr.New(pgerr.ConnectionFailure, "terminating logical replication worker due to timeout")
	}
	return remoteError(err, pgerr.ProtocolViolation, "could not receive data from WAL stream")
}
