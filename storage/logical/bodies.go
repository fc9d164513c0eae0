package logical

import (
	"time"

	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// End is the body of a Commit, a Prepare or an Abort, with its fields in order.
type End struct {
	Time time.Time
	// Decodable is false below wal_level=logical, where an end has an envelope only for its origin or its time.
	Decodable bool
	// Wrote says that the transaction changed something that is logged, be it only the catalog.
	Wrote      bool
	OriginLSN  wal.LSN
	OriginTime time.Time
	Name       string // of a Prepare
}

// Append appends the body.
func (e *End) Append(dst []byte) []byte {
	dst = appendBool(appendBool(appendTime(dst, e.Time), e.Decodable), e.Wrote)
	return wire.AppendBytes(appendTime(wire.Append(dst, e.OriginLSN), e.OriginTime), e.Name)
}

// ReadEnd reads what Append wrote.
func ReadEnd(body []byte) (End, error) {
	r := wire.NewReader(body)
	e := End{Time: readTime(r), Decodable: readBool(r), Wrote: readBool(r), OriginLSN: r.Uint(), OriginTime: readTime(r), Name: string(r.Bytes())}
	return e, r.Close()
}

func appendTime(dst []byte, t time.Time) []byte {
	if t.IsZero() {
		return append(dst, 0)
	}
	return wire.AppendSigned(append(dst, 1), t.UnixMicro())
}

func readTime(r *wire.Reader) time.Time {
	if !readBool(r) {
		return time.Time{}
	}
	return time.UnixMicro(r.Signed())
}

// RestartPoint is a place from which decoding can begin, once some transactions have ended.
type RestartPoint struct {
	From wal.LSN  // the start of a frame, at or before the record
	Open []uint64 // those transactions, ascending
}

// Append appends the body.
func (p *RestartPoint) Append(dst []byte) []byte {
	dst = wire.Append(dst, p.From)
	for _, xid := range p.Open {
		dst = wire.Append(dst, xid)
	}
	return dst
}

// ReadRestartPoint reads what Append wrote.
func ReadRestartPoint(body []byte) (RestartPoint, error) {
	r := wire.NewReader(body)
	p := RestartPoint{From: r.Uint()}
	for r.Len() > 0 {
		p.Open = append(p.Open, r.Uint())
	}
	return p, r.Err()
}

// Truncation is the body of a Truncate, with its fields in order.
type Truncation struct {
	Cascade, RestartIdentity bool
	Descriptions             [][]byte
}

// Append appends the body.
func (t *Truncation) Append(dst []byte) []byte {
	dst = appendBool(appendBool(dst, t.Cascade), t.RestartIdentity)
	for _, description := range t.Descriptions {
		dst = wire.AppendBytes(dst, description)
	}
	return dst
}

// ReadTruncation reads what Append wrote. The result aliases it.
func ReadTruncation(body []byte) (Truncation, error) {
	r := wire.NewReader(body)
	t := Truncation{Cascade: readBool(r), RestartIdentity: readBool(r)}
	for r.Len() > 0 {
		t.Descriptions = append(t.Descriptions, r.Bytes())
	}
	return t, r.Err()
}

// Emitted is the body of a Message, with its fields in order. It is transactional if its record has a transaction.
type Emitted struct{ Prefix, Content string }

// Append appends the body.
func (m *Emitted) Append(dst []byte) []byte {
	return append(wire.AppendBytes(dst, m.Prefix), m.Content...)
}

// ReadEmitted reads what Append wrote.
func ReadEmitted(body []byte) (Emitted, error) {
	r := wire.NewReader(body)
	return Emitted{Prefix: string(r.Bytes()), Content: string(r.Take(r.Len()))}, r.Err()
}
