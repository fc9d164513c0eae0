package server

import (
	"net"
	"runtime"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// soloReads is how many reads in a row make a connection the server's only busy one.
	soloReads = 8
	// lingerMilliseconds is how long such a connection keeps its thread for the client's next message.
	lingerMilliseconds = 1
)

// A lingeringSocket waits for a quick client on its own thread, while no other is busy. Going through
// Go's poller costs a read that finds nothing, and wakes other threads at each message: together more
// than a point query. With several busy connections there is other work to switch to, and it pays.
type lingeringSocket struct {
	net.Conn
	raw syscall.RawConn
	// lastReader is shared by a server's sockets.
	lastReader *atomic.Pointer[lingeringSocket]
	streak     int // reads since another socket's, or since the client was slow
	await      func(fd uintptr)
}

// lingering returns the socket itself unless it has a descriptor, and there is a processor to spare.
func lingering(socket net.Conn, lastReader *atomic.Pointer[lingeringSocket]) net.Conn {
	described, ok := socket.(syscall.Conn)
	if !ok || runtime.GOMAXPROCS(0) == 1 {
		return socket
	}
	raw, err := described.SyscallConn()
	if err != nil {
		return socket
	}
	s := &lingeringSocket{Conn: socket, raw: raw, lastReader: lastReader}
	s.await = s.poll // A method value allocates.
	return s
}

func (s *lingeringSocket) Read(p []byte) (int, error) {
	if s.streak++; s.streak > soloReads {
		_ = s.raw.Control(s.await) // The read meets any fault again.
	}
	n, err := s.Conn.Read(p)
	if s.lastReader.Load() != s {
		s.lastReader.Store(s)
		s.streak = 0
	}
	return n, err
}

func (s *lingeringSocket) poll(fd uintptr) {
	wanted := [...]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	if ready, _ := unix.Poll(wanted[:], lingerMilliseconds); ready == 0 {
		s.streak = 0
	}
}
