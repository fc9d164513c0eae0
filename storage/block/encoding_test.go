package block

import (
	"testing"

	"github.com/pgcalf/pgcalf/storage/wire"
	"github.com/pgcalf/pgcalf/types"
)

var layouts = []Layout{{Kind: types.KindInt16}, {Kind: types.KindBytes}}

func encode(b *Block) []byte {
	data := wire.AppendBytes(nil, b.AppendHead(nil, 1))
	for column := range b.Width() {
		data = wire.AppendBytes(data, b.AppendColumn(nil, column, new(types.Vector)))
	}
	return data
}

func decode(data []byte) (*Block, error) {
	r := wire.NewReader(data)
	b, err := DecodeHead(r.Bytes(), 1)
	for column := 0; err == nil && column < b.Width(); column++ {
		b, err = b.Loaded([]int{column}, func(int) ([]byte, error) { return r.Bytes(), r.Err() })
	}
	return b, err
}

func FuzzDecode(f *testing.F) {
	b := New(layouts, 0)
	b.InsertRow(0, []Cell{{Bits: -5}, {Column: 1, Text: "packed", Packed: true}})
	b.InsertRow(1, []Cell{{Null: true}, {Column: 1, Null: true}})
	b.SetUndo(1, 300)
	f.Add(encode(b))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := decode(data)
		if err != nil {
			return
		}
		again, err := decode(encode(b))
		if err != nil || again.Summary() != b.Summary() {
			t.Fatalf("summary %v, want %v: %v", again.Summary(), b.Summary(), err)
		}
		for slot := range int32(b.Rows()) {
			for column := range uint16(b.Width()) {
				if again.Cell(slot, column) != b.Cell(slot, column) || again.Undo(slot) != b.Undo(slot) {
					t.Errorf("slot %d changed", slot)
				}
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
