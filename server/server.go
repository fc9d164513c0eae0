// Package server speaks PostgreSQL's wire protocol, version 3.0, with one goroutine a connection.
//
// A message's memory grows only as its bytes arrive, and results are written as they are made, so
// a client that stalls costs one buffer. Output is flushed when the client may be waiting for it.
// However a connection ends, its session rolls back.
//
// This package is internal to pgcalf; its API may change.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgcalf/pgcalf/catalog/activity"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/server/pipe"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/settings"
)

const (
	// farewellTimeout is how long a shutdown waits for a client to take its last message.
	farewellTimeout = time.Second
	// acceptPause lets a shortage of file descriptors pass.
	acceptPause = 50 * time.Millisecond
)

// ErrClosed is returned by a server after Close.
var ErrClosed = errors.New("the database is closed")

// Server serves the connections of one instance.
type Server struct {
	instance    *session.Instance
	logger      *slog.Logger
	limits      *settings.Values
	decoySecret func() string
	// pending counts the connections that have no session yet.
	pending atomic.Int32
	monitor monitor
	ctx     context.Context // ends at Close
	stop    context.CancelCauseFunc

	mu      sync.Mutex // orders each new goroutine before or after Close
	running sync.WaitGroup
}

// New returns a server with no connections.
func New(instance *session.Instance, logger *slog.Logger) *Server {
	s := &Server{instance: instance, logger: logger, limits: instance.Config().Settings, decoySecret: sync.OnceValue(rand.Text)}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	return s
}

// Dial opens a connection in process.
func (s *Server) Dial() (net.Conn, error) {
	client, own := pipe.New()
	if err := s.spawn(func() { s.serve(own, inProcess, nil) }); err != nil {
		return nil, err
	}
	return client, nil
}

// Accept serves a listener's connections in the background, and closes it at Close. With a certificate it offers TLS.
func (s *Server) Accept(listener net.Listener, certificate *Certificate) error {
	if err := s.spawn(func() { s.accept(listener, certificate) }); err != nil {
		return errors.Join(err, listener.Close())
	}
	return nil
}

// Close ends every connection and waits for their transactions to roll back.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop(activity.Terminated())
	s.mu.Unlock()
	s.running.Wait()
}

func (s *Server) spawn(task func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return ErrClosed
	}
	s.running.Go(task)
	return nil
}

// atEnd arranges for the end of ctx to run interrupt. The function that it returns calls that off,
// or waits for it to finish.
func atEnd(ctx context.Context, interrupt func()) (finish func()) {
	done := make(chan struct{})
	callOff := context.AfterFunc(ctx, func() {
		defer close(done)
		interrupt()
	})
	return func() {
		if !callOff() {
			<-done
		}
	}
}

func (s *Server) accept(listener net.Listener, certificate *Certificate) {
	defer atEnd(s.ctx, func() { _ = listener.Close() })()
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			s.logger.Warn("could not accept a connection", "error", err)
			time.Sleep(acceptPause)
		case s.spawn(func() { s.serve(direct(socket, &s.monitor), originOf(socket), certificate) }) != nil:
			_ = socket.Close()
		}
	}
}

// serve runs a connection to its end. Errors from the socket are dropped: each means that it has ended.
func (s *Server) serve(socket net.Conn, from origin, certificate *Certificate) {
	defer func() { _ = socket.Close() }()
	_ = socket.SetDeadline(time.Now().Add(s.limits.AuthenticationTimeout))
	c := newConn(s, socket)
	c.origin, c.certificate = from, certificate
	defer atEnd(s.ctx, c.hurry)()
	err := c.run()
	if fatal, ok := errors.AsType[*pgerr.Error](err); ok {
		if s.ctx.Err() == nil {
			s.logger.Debug("ending a connection", "client", socket.RemoteAddr(), "error", fatal)
		}
		c.broken = nil // the socket may still take the reason
		c.report("FATAL", fatal)
	}
	_ = c.flush()
}
