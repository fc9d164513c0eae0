package wal

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wire"
)

func onDiskAndInMemory(t *testing.T, test func(*testing.T, *Log)) {
	t.Run("disk", func(t *testing.T) {
		_, l := written(t)
		test(t, l)
	})
	t.Run("memory", func(t *testing.T) { test(t, InMemory()) })
}

func TestReaderFollowsTheFlushes(t *testing.T) {
	onDiskAndInMemory(t, func(t *testing.T, l *Log) {
		random, r := rand.New(rand.NewPCG(1, 2)), l.NewReader(l.End())
		defer func() { must(t, r.Close()) }()
		for round := range 30 {
			var want []Record
			flushed := l.Beyond(l.Flushed())
			for frames := 1 + random.IntN(5); frames > 0; frames-- {
				frame := l.End()
				for range 1 + random.IntN(3) {
					data := bytes.Repeat([]byte{byte(round + len(want))}, random.IntN(1<<random.IntN(20)))
					want = append(want, Record{Frame: frame, End: l.Append(data), Data: data})
				}
				if frames > 1 || round%2 == 0 {
					must(t, l.Flush(l.End()))
				}
			}
			for _, w := range want {
				if w.End > l.Flushed() {
					if _, ok, err := r.Next(); ok || err != nil {
						t.Fatalf("read what is not flushed: %v", err)
					}
					must(t, l.Flush(l.End()))
				}
				got, ok, err := r.Next()
				if must(t, err); !ok || got.Frame != w.Frame || got.End != w.End || r.Position() != w.End || !bytes.Equal(got.Data, w.Data) {
					t.Fatalf("got the record that ends at %d, want %d", got.End, w.End)
				}
			}
			<-flushed
		}
		select {
		case <-l.Beyond(l.Flushed()):
			t.Error("woken with no flush")
		default:
		}
		astray := l.NewReader(l.Oldest() + 1)
		if _, _, err := astray.Next(); !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("reading from inside a frame: %v", err)
		}
		must(t, astray.Close())
	})
}

func TestReaderTakesALongFrameInPieces(t *testing.T) {
	onDiskAndInMemory(t, func(t *testing.T, l *Log) {
		random, frame := rand.New(rand.NewPCG(3, 4)), l.End()
		l.flushing = true // as if a slow flush were under way
		var want []Record
		for l.End()-frame < 3*maxWholeFrame {
			data := bytes.Repeat([]byte{byte(len(want))}, random.IntN(1<<random.IntN(20)))
			want = append(want, Record{Frame: frame, End: l.Append(data), Data: data})
		}
		l.mu.Lock()
		l.flushing = false
		l.turn[(l.round+1)%2].Broadcast()
		l.mu.Unlock()
		must(t, l.Flush(l.End()))
		r := l.NewReader(frame)
		defer func() { must(t, r.Close()) }()
		for _, w := range want {
			got, ok, err := r.Next()
			if must(t, err); !ok || got.Frame != frame || got.End != w.End || !bytes.Equal(got.Data, w.Data) || cap(r.buffer) > maxWholeFrame {
				t.Fatalf("got the record that ends at %d from %d bytes, want %d", got.End, cap(r.buffer), w.End)
			}
		}
		if l.memory != nil {
			l.memory.chunks[len(l.memory.chunks)-2][0]++
			if _, _, err := l.NewReader(frame).Next(); !errors.Is(err, wire.ErrMalformed) {
				t.Errorf("the first record of a frame that is damaged near its end: %v", err)
			}
		}
	})
}

func TestHoldsKeepTheLog(t *testing.T) {
	onDiskAndInMemory(t, func(t *testing.T, l *Log) {
		start := l.End()
		hold, err := l.Hold(start)
		must(t, err)
		must(t, l.Flush(l.Append(make([]byte, segmentSize))))
		trimmed := func() error {
			must(t, l.RemoveBefore(l.End()))
			r := l.NewReader(start)
			_, err := r.ReadAt(make([]byte, 1), start)
			return errors.Join(err, r.Close())
		}
		must(t, trimmed())
		hold.Release()
		l.Keep(segmentSize)
		must(t, trimmed())
		l.Keep(0)
		if err := trimmed(); !pgerr.Is(err, pgerr.UndefinedFile) || hold.Move(start) == nil || l.Oldest() != start+segmentSize {
			t.Errorf("the log begins at %d: %v", l.Oldest(), err)
		}
	})
}
