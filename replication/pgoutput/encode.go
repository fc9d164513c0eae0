package pgoutput

import (
	"encoding/binary"

	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

func append16(dst []byte, n int) []byte { return binary.BigEndian.AppendUint16(dst, uint16(n)) }

func append32[T ~uint32 | ~int32 | ~int](dst []byte, n T) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(n))
}

func append64[T uint64 | datetime.Timestamp](dst []byte, numbers ...T) []byte {
	for _, n := range numbers {
		dst = binary.BigEndian.AppendUint64(dst, uint64(n))
	}
	return dst
}

func appendString(dst []byte, text string) []byte { return append(append(dst, text...), 0) }

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func (s Streamed) start(dst []byte, tag byte) []byte {
	if dst = append(dst, tag); s.XID != 0 {
		dst = append32(dst, s.XID)
	}
	return dst
}

func (s Streamed) startAbout(dst []byte, tag byte, oid types.OID) []byte {
	return append32(s.start(dst, tag), oid)
}

func (t Tuple) append(dst []byte, tag byte) []byte {
	dst = append16(append(dst, tag), len(t))
	for _, v := range t {
		if dst = append(dst, byte(v.Kind)); v.Kind == Text || v.Kind == Binary {
			dst = append(append32(dst, len(v.Data)), v.Data...)
		}
	}
	return dst
}

func (p *Phase) append(dst []byte) []byte {
	return appendString(append32(append64(append64(dst, p.LSN, p.EndLSN), p.Time), p.XID), p.GID)
}

func (m *Commit) append(dst []byte) []byte {
	return append64(append64(append(dst, 0), m.LSN, m.EndLSN), m.Time)
}

// Append implements Message.
func (m *Begin) Append(dst []byte) []byte {
	return append32(append64(append64(append(dst, tagBegin), m.FinalLSN), m.Time), m.XID)
}

// Append implements Message.
func (m *Commit) Append(dst []byte) []byte {
	return m.append(append(dst, tagCommit))
}

// Append implements Message.
func (m *Origin) Append(dst []byte) []byte {
	return appendString(append64(append(dst, tagOrigin), m.LSN), m.Name)
}

// Append implements Message.
func (m *Relation) Append(dst []byte) []byte {
	dst = appendString(appendString(m.startAbout(dst, tagRelation, m.OID), m.Schema), m.Name)
	dst = append16(append(dst, m.Identity), len(m.Columns))
	for _, c := range m.Columns {
		dst = append32(append32(appendString(append(dst, flag(c.Key)), c.Name), c.Type), c.Typmod)
	}
	return dst
}

// Append implements Message.
func (m *Type) Append(dst []byte) []byte {
	return appendString(appendString(m.startAbout(dst, tagType, m.OID), m.Schema), m.Name)
}

// Append implements Message.
func (m *Insert) Append(dst []byte) []byte {
	return m.New.append(m.startAbout(dst, tagInsert, m.Relation), tagNew)
}

// Append implements Message.
func (m *Update) Append(dst []byte) []byte {
	if dst = m.startAbout(dst, tagUpdate, m.Relation); m.OldKind != NoOld {
		dst = m.Old.append(dst, byte(m.OldKind))
	}
	return m.New.append(dst, tagNew)
}

// Append implements Message.
func (m *Delete) Append(dst []byte) []byte {
	return m.Old.append(m.startAbout(dst, tagDelete, m.Relation), byte(m.OldKind))
}

// Append implements Message.
func (m *Truncate) Append(dst []byte) []byte {
	dst = append(append32(m.start(dst, tagTruncate), len(m.Relations)), flag(m.Cascade)|flag(m.RestartIdentity)<<1)
	for _, oid := range m.Relations {
		dst = append32(dst, oid)
	}
	return dst
}

// Append implements Message.
func (m *LogicalMessage) Append(dst []byte) []byte {
	dst = appendString(append64(append(m.start(dst, tagMessage), flag(m.Transactional)), m.LSN), m.Prefix)
	return append(append32(dst, len(m.Content)), m.Content...)
}

// Append implements Message.
func (m *StreamStart) Append(dst []byte) []byte {
	return append(append32(append(dst, tagStreamStart), m.XID), flag(m.First))
}

// Append implements Message.
func (m *StreamStop) Append(dst []byte) []byte {
	return append(dst, tagStreamStop)
}

// Append implements Message.
func (m *StreamCommit) Append(dst []byte) []byte {
	return m.append(append32(append(dst, tagStreamCommit), m.XID))
}

// Append implements Message.
func (m *StreamAbort) Append(dst []byte) []byte {
	if dst = append32(append32(append(dst, tagStreamAbort), m.XID), m.SubXID); m.Timed {
		dst = append64(append64(dst, m.LSN), m.Time)
	}
	return dst
}

// Append implements Message.
func (m *BeginPrepare) Append(dst []byte) []byte {
	return m.append(append(dst, tagBeginPrepare))
}

// Append implements Message.
func (m *Prepare) Append(dst []byte) []byte {
	return m.append(append(dst, tagPrepare, 0))
}

// Append implements Message.
func (m *StreamPrepare) Append(dst []byte) []byte {
	return m.append(append(dst, tagStreamPrepare, 0))
}

// Append implements Message.
func (m *CommitPrepared) Append(dst []byte) []byte {
	return m.append(append(dst, tagCommitPrepared, 0))
}

// Append implements Message.
func (m *RollbackPrepared) Append(dst []byte) []byte {
	dst = append64(append64(append(dst, tagRollbackPrepared, 0), m.PrepareEndLSN, m.EndLSN), m.PrepareTime, m.Time)
	return appendString(append32(dst, m.XID), m.GID)
}
