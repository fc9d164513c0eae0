//go:build !linux || race || !(amd64 || arm64)

package server

import "net"

type monitor struct{}

func direct(socket net.Conn, _ *monitor) net.Conn { return socket }
