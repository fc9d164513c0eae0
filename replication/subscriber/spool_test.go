package subscriber

import (
	"bytes"
	"testing"

	"github.com/pgcalf/pgcalf/replication/pgoutput"
)

func FuzzChunks(f *testing.F) {
	f.Add(appendMessage(appendMessage(nil, []byte("first")), nil))
	f.Add([]byte{0xFF, 0xFF, 0x7F, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = eachMessage(data, func([]byte) error { return nil })
		seen := 0
		err := eachMessage(appendMessage(appendMessage(nil, data), data), func(message []byte) error {
			if bytes.Equal(message, data) {
				seen++
			}
			return nil
		})
		if err != nil || seen != 2 {
			t.Errorf("%d of 2 messages came back: %v", seen, err)
		}
	})
}

func TestAnAbortTakesTheLaterSubtransactionsWithIt(t *testing.T) {
	const top = 1
	var s subtransactions
	meet := func(xid uint32) bool { return s.meet(&pgoutput.Insert{Streamed: pgoutput.Streamed{XID: xid}}, top) }
	if meet(top) || !meet(2) || !meet(3) || !meet(4) || meet(3) {
		t.Fatalf("met %v", s.order)
	}
	if place, known := s.abort(3); !known || place != 1 {
		t.Errorf("the second is at %d", place)
	}
	if _, known := s.abort(4); known || meet(2) {
		t.Errorf("left %v", s.order)
	}
}
