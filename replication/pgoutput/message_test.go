package pgoutput

import (
	"reflect"
	"testing"
)

func samples() []Message {
	row := Tuple{{Text, []byte("7")}, {Kind: Null}, {Kind: Unchanged}, {Binary, []byte{}}}
	phase, within := Phase{1, 2, 3, 4, "gid"}, Streamed{9}
	return []Message{
		&Begin{1 << 40, 2, 3}, &Origin{5, "far"}, &Type{OID: 20000, Schema: "s", Name: "mood"},
		&Relation{OID: 1, Schema: "s", Name: "t", Identity: 'd', Columns: []Column{{true, "id", 23, -1}, {false, "v", 1043, 14}}},
		&Insert{Relation: 1, New: row}, &Update{Relation: 1, New: row}, &Update{Relation: 1, OldKind: OldKey, Old: row, New: row},
		&LogicalMessage{Transactional: true, LSN: 8, Prefix: "p", Content: []byte("c")}, &Commit{1, 2, 3},
		&StreamStart{9, true}, &Delete{within, 1, OldRow, row}, &Truncate{Streamed: within, RestartIdentity: true}, &StreamStop{},
		&StreamAbort{XID: 9, SubXID: 10}, &StreamAbort{9, 9, true, 1, 2}, &StreamCommit{9, Commit{1, 2, 3}},
		&BeginPrepare{phase}, &Prepare{phase}, &StreamPrepare{phase}, &CommitPrepared{phase}, &RollbackPrepared{1, 2, 3, 4, 5, "gid"},
	}
}

func TestMessagesParseBack(t *testing.T) {
	var parser Parser
	for _, want := range samples() {
		data := want.Append(nil)
		if _, err := (&Parser{InStream: parser.InStream}).Parse(data[:len(data)-1]); err == nil {
			t.Errorf("%T parses without its last byte", want)
		}
		if got, err := parser.Parse(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestParsingARowAllocatesNothing(t *testing.T) {
	var parser Parser
	row := Tuple{{Text, []byte("7")}, {Kind: Null}}
	data := (&Update{Relation: 1, OldKind: OldRow, Old: row, New: row}).Append(nil)
	if n := testing.AllocsPerRun(10, func() { _, _ = parser.Parse(data) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzParse(f *testing.F) {
	for _, m := range samples() {
		f.Add(m.Append(nil), false)
		f.Add(m.Append(nil), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, inStream bool) {
		first, err := (&Parser{InStream: inStream}).Parse(data)
		if err != nil {
			return
		}
		if again, err := (&Parser{InStream: inStream}).Parse(first.Append(nil)); err != nil || !reflect.DeepEqual(first, again) {
			t.Errorf("%+v came back as %+v, %v", first, again, err)
		}
	})
}
