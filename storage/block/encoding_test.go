package block

import (
	"testing"

	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

var layouts = []Layout{{Kind: types.KindInt16}, {Kind: types.KindBytes}}

func FuzzDecode(f *testing.F) {
	b := New(layouts, 0)
	b.InsertRow(0, []Cell{{Bits: -5}, {Column: 1, Text: "packed", Packed: true}})
	b.InsertRow(1, []Cell{{Null: true}, {Column: 1, Null: true}})
	f.Add(b.Encode(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := Decode(layouts, data)
		if err != nil {
			return
		}
		again, err := Decode(layouts, b.Encode(nil))
		if err != nil || again.Summary() != b.Summary() {
			t.Fatalf("summary %v, want %v: %v", again.Summary(), b.Summary(), err)
		}
		for slot := range int32(b.Rows()) {
			if again.Cell(slot, 0) != b.Cell(slot, 0) || again.Cell(slot, 1) != b.Cell(slot, 1) {
				t.Errorf("slot %d changed", slot)
			}
		}
	})
}

func FuzzChange(f *testing.F) {
	f.Add("aaaa", "aa", int64(-1<<63), int64(1<<63-1))
	f.Add("prefix old suffix", "prefix and new suffix", int64(0), int64(0))
	f.Fuzz(func(t *testing.T, oldText, text string, oldBits, bits int64) {
		for kind, cells := range map[types.Kind][2]Cell{
			types.KindBytes: {{Text: oldText}, {Text: text, Packed: bits&1 == 1}},
			types.KindInt64: {{Bits: oldBits}, {Bits: bits}},
		} {
			r := wire.NewReader(AppendChange(nil, Layout{Kind: kind}, cells[0], cells[1]))
			if got := ReadChange(r, Layout{Kind: kind}, cells[0]); got != cells[1] || r.Close() != nil {
				t.Errorf("got %v, want %v", got, cells[1])
			}
		}
	})
}

func TestHalfGarbageArenaIsReplaced(t *testing.T) {
	b := New(layouts, 0)
	b.InsertRow(0, []Cell{{}, {Column: 1, Text: "first"}})
	first := b.Cell(0, 1)
	for i := range 1000 {
		b.Swap(0, Cell{Column: 1, Text: "some other value"[i%2:]})
	}
	if size := len(b.columns[1].arena); size > 64 || first.Text != "first" {
		t.Errorf("the arena has %d bytes, and an old string reads %q", size, first.Text)
	}
}
