//go:build !race && (amd64 || arm64)

package server

import (
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// A directSocket reads and writes without telling Go's scheduler, which it may, since neither call ever
// waits. Told, the scheduler wakes its monitor thread, and that costs a seventh of a small query.
// The race detector learns of sockets from the ordinary calls, so it does without.
type directSocket struct {
	net.Conn
	raw           syscall.RawConn
	monitor       *monitor
	receive, send transfer
}

// A transfer is one call, whose state is kept here so that nothing is allocated.
type transfer struct {
	mu     sync.Mutex
	buffer []byte
	moved  int
	try    func(fd uintptr) (done bool)
}

// direct returns the socket itself unless it has a descriptor.
func direct(socket net.Conn, m *monitor) net.Conn {
	described, ok := socket.(syscall.Conn)
	if !ok {
		return socket
	}
	raw, err := described.SyscallConn()
	if err != nil {
		return socket
	}
	s := &directSocket{Conn: socket, raw: raw, monitor: m}
	s.receive.try = func(fd uintptr) bool { return s.receive.call(syscall.SYS_RECVFROM, fd, 0) }
	s.send.try = func(fd uintptr) bool { return s.send.call(syscall.SYS_SENDTO, fd, syscall.MSG_NOSIGNAL) }
	return s
}

func (t *transfer) call(trap, fd, flags uintptr) (done bool) {
	n, _, errno := syscall.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.buffer))), uintptr(len(t.buffer)), flags, 0, 0)
	if errno == 0 {
		t.moved = int(n)
	}
	return errno != syscall.EAGAIN
}

func (t *transfer) run(whenReady func(func(fd uintptr) bool) error, p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.buffer, t.moved = p, 0
	err := whenReady(t.try)
	t.buffer = nil
	return t.moved, err
}

// Read leaves the end of the stream and any fault to the ordinary call, as Write does.
func (s *directSocket) Read(p []byte) (int, error) {
	n, err := s.receive.run(s.raw.Read, p)
	if n == 0 && err == nil {
		return s.Conn.Read(p)
	}
	s.monitor.keepAwake()
	return n, err
}

func (s *directSocket) Write(p []byte) (int, error) {
	n, err := s.send.run(s.raw.Write, p)
	if n == len(p) || err != nil {
		return n, err
	}
	rest, err := s.Conn.Write(p[n:])
	return n + rest, err
}

// monitor stands for the runtime's thread that preempts goroutines and polls sockets for a busy
// program. In an idle one it sleeps until an ordinary system call or the next timer, so without
// either a long query would keep every other connection waiting.
type monitor struct{ awake atomic.Bool }

// longestNap bounds that wait.
const longestNap = 20 * time.Millisecond

func (m *monitor) keepAwake() {
	if m.awake.Load() || m.awake.Swap(true) {
		return
	}
	time.AfterFunc(longestNap, func() { m.awake.Store(false) })
	_, _, _ = syscall.Syscall(syscall.SYS_GETPID, 0, 0, 0)
}
