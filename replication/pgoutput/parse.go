package pgoutput

import (
	"bytes"
	"encoding/binary"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// Parser reads the messages of one connection, in order. Its zero value is ready.
type Parser struct {
	// InStream says that a StreamStart has come, and its StreamStop has not. One who parses
	// messages of a stream that were put aside sets it.
	InStream bool

	reader reader
	begin  Begin
	commit Commit
	insert Insert
	update Update
	delete Delete
}

// Parse reads one message. A Begin, a Commit, an Insert, an Update and a Delete last until the next
// call. Values and the content of a LogicalMessage point into data. All else is the caller's to keep.
func (p *Parser) Parse(data []byte) (Message, error) {
	r := &p.reader
	*r = reader{rest: data, inStream: p.InStream}
	tag := r.byte()
	m := p.messageFor(tag)
	if m != nil {
		m.parse(r)
	} else {
		r.fail(`invalid logical replication message type "??? (%d)"`, tag)
	}
	if len(r.rest) > 0 {
		r.fail("invalid message format")
	}
	if r.err != nil {
		return nil, r.err
	}
	if tag == tagStreamStart || tag == tagStreamStop {
		p.InStream = tag == tagStreamStart
	}
	return m, nil
}

func (p *Parser) messageFor(tag byte) Message {
	switch tag {
	case tagBegin:
		return &p.begin
	case tagCommit:
		return &p.commit
	case tagInsert:
		return &p.insert
	case tagUpdate:
		return &p.update
	case tagDelete:
		return &p.delete
	case tagOrigin:
		return new(Origin)
	case tagRelation:
		return new(Relation)
	case tagType:
		return new(Type)
	case tagTruncate:
		return new(Truncate)
	case tagMessage:
		return new(LogicalMessage)
	case tagStreamStart:
		return new(StreamStart)
	case tagStreamStop:
		return new(StreamStop)
	case tagStreamCommit:
		return new(StreamCommit)
	case tagStreamAbort:
		return new(StreamAbort)
	case tagBeginPrepare:
		return new(BeginPrepare)
	case tagPrepare:
		return new(Prepare)
	case tagStreamPrepare:
		return new(StreamPrepare)
	case tagCommitPrepared:
		return new(CommitPrepared)
	case tagRollbackPrepared:
		return new(RollbackPrepared)
	}
	return nil
}

// reader keeps its first error, after which it gives zeros.
type reader struct {
	rest     []byte
	inStream bool
	err      error
}

func (r *reader) fail(format string, args ...any) {
	if r.rest = nil; r.err == nil {
		r.err = pgerr.New(pgerr.ProtocolViolation, format, args...)
	}
}

// bytes returns nil if fewer than n are left.
func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.rest)) {
		r.fail("insufficient data left in message")
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) uint16() uint16 {
	if b := r.bytes(2); b != nil {
		return binary.BigEndian.Uint16(b)
	}
	return 0
}

func (r *reader) uint32() uint32 {
	if b := r.bytes(4); b != nil {
		return binary.BigEndian.Uint32(b)
	}
	return 0
}

func (r *reader) uint64() uint64           { return uint64(r.uint32())<<32 | uint64(r.uint32()) }
func (r *reader) oid() types.OID           { return types.OID(r.uint32()) }
func (r *reader) time() datetime.Timestamp { return datetime.Timestamp(r.uint64()) }

func (r *reader) string() string {
	text, rest, found := bytes.Cut(r.rest, []byte{0})
	if r.rest = rest; !found {
		r.fail("invalid string in message")
	}
	return string(text)
}

func (r *reader) xid() uint32 {
	xid := r.uint32()
	if xid == 0 {
		r.fail("invalid transaction ID in streamed replication transaction")
	}
	return xid
}

func (r *reader) streamed() (s Streamed) {
	if r.inStream {
		s.XID = r.xid()
	}
	return s
}

func (r *reader) noFlags(message string) *reader {
	if flags := r.byte(); flags != 0 {
		r.fail("unrecognized flags %d in %s message", flags, message)
	}
	return r
}

func (r *reader) tuple(t Tuple) Tuple {
	t = t[:0]
	for n := r.uint16(); n > 0 && r.err == nil; n-- {
		v := Value{Kind: ValueKind(r.byte())}
		switch v.Kind {
		case Text, Binary:
			v.Data = r.bytes(r.uint32())
		case Null, Unchanged:
		default:
			r.fail("unrecognized data representation type '%c'", v.Kind)
		}
		t = append(t, v)
	}
	return t
}

func (r *reader) newTuple(tag byte, t Tuple) Tuple {
	if tag != tagNew {
		r.fail("expected action 'N', got %c", tag)
	}
	return r.tuple(t)
}

func (r *reader) phase() Phase {
	return Phase{r.uint64(), r.uint64(), r.time(), r.uint32(), r.string()}
}

func (m *Begin) parse(r *reader)  { *m = Begin{r.uint64(), r.time(), r.uint32()} }
func (m *Commit) parse(r *reader) { *m = Commit{r.noFlags("commit").uint64(), r.uint64(), r.time()} }
func (m *Origin) parse(r *reader) { *m = Origin{r.uint64(), r.string()} }
func (m *Type) parse(r *reader)   { *m = Type{r.streamed(), r.oid(), r.string(), r.string()} }

func (m *Relation) parse(r *reader) {
	*m = Relation{r.streamed(), r.oid(), r.string(), r.string(), r.byte(), nil}
	for n := r.uint16(); n > 0 && r.err == nil; n-- {
		m.Columns = append(m.Columns, Column{r.byte()&1 != 0, r.string(), r.oid(), int32(r.uint32())})
	}
}

func (m *Insert) parse(r *reader) { *m = Insert{r.streamed(), r.oid(), r.newTuple(r.byte(), m.New)} }

func (m *Update) parse(r *reader) {
	m.Streamed, m.Relation, m.OldKind, m.Old = r.streamed(), r.oid(), NoOld, m.Old[:0]
	tag := r.byte()
	if kind := OldKind(tag); kind == OldKey || kind == OldRow {
		m.OldKind, m.Old = kind, r.tuple(m.Old)
		tag = r.byte()
	}
	m.New = r.newTuple(tag, m.New)
}

func (m *Delete) parse(r *reader) {
	m.Streamed, m.Relation, m.OldKind = r.streamed(), r.oid(), OldKind(r.byte())
	if m.OldKind != OldKey && m.OldKind != OldRow {
		r.fail("expected action 'O' or 'K', got %c", m.OldKind)
	}
	m.Old = r.tuple(m.Old)
}

func (m *Truncate) parse(r *reader) {
	m.Streamed = r.streamed()
	n, flags := r.uint32(), r.byte()
	m.Cascade, m.RestartIdentity = flags&1 != 0, flags&2 != 0
	for ; n > 0 && r.err == nil; n-- {
		m.Relations = append(m.Relations, r.oid())
	}
}

func (m *LogicalMessage) parse(r *reader) {
	*m = LogicalMessage{r.streamed(), r.byte()&1 != 0, r.uint64(), r.string(), r.bytes(r.uint32())}
}

func (m *StreamStart) parse(r *reader) { *m = StreamStart{r.xid(), r.byte() == 1} }
func (m *StreamStop) parse(*reader)    {}

func (m *StreamCommit) parse(r *reader) {
	m.XID = r.xid()
	m.Commit.parse(r)
}

func (m *StreamAbort) parse(r *reader) {
	m.XID, m.SubXID = r.xid(), r.xid()
	if m.Timed = len(r.rest) > 0; m.Timed {
		m.LSN, m.Time = r.uint64(), r.time()
	}
}

func (m *BeginPrepare) parse(r *reader)   { m.Phase = r.phase() }
func (m *Prepare) parse(r *reader)        { m.Phase = r.noFlags("prepare").phase() }
func (m *StreamPrepare) parse(r *reader)  { m.Phase = r.noFlags("stream prepare").phase() }
func (m *CommitPrepared) parse(r *reader) { m.Phase = r.noFlags("commit prepared").phase() }

func (m *RollbackPrepared) parse(r *reader) {
	*m = RollbackPrepared{r.noFlags("rollback prepared").uint64(), r.uint64(), r.time(), r.time(), r.uint32(), r.string()}
}
