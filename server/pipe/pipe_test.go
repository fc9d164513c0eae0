package pipe

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestBytesArriveInOrderAndThenEOF(t *testing.T) {
	a, b := New()
	sent := bytes.Repeat([]byte("0123456"), capacity)
	go func() {
		defer a.Close()
		if _, err := a.Write(sent); err != nil {
			t.Error(err)
		}
	}()
	if got, err := io.ReadAll(b); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d of %d bytes: %v", len(got), len(sent), err)
	}
	if _, err := b.Write(sent); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a write to a closed peer: %v", err)
	}
}

func TestDeadlinesEndWaitsAndCanBeLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := New()
		check := func(n int, err error, wantN int, want error) {
			t.Helper()
			if n != wantN || !errors.Is(err, want) {
				t.Errorf("got %d, %v; want %d, %v", n, err, wantN, want)
			}
		}
		check(0, a.SetDeadline(time.Now().Add(time.Second)), 0, nil)
		n, err := a.Write(make([]byte, capacity+1))
		check(n, err, capacity, os.ErrDeadlineExceeded)
		n, err = a.Read(make([]byte, 1))
		check(n, err, 0, os.ErrDeadlineExceeded)

		check(0, a.SetReadDeadline(time.Time{}), 0, nil)
		time.AfterFunc(time.Hour, func() { _, _ = b.Write([]byte("x")) })
		n, err = a.Read(make([]byte, 2))
		check(n, err, 1, nil)

		time.AfterFunc(time.Hour, func() { a.Close() })
		n, err = a.Read(make([]byte, 1))
		check(n, err, 0, net.ErrClosed)
	})
}
