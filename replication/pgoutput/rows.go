package pgoutput

import (
	"encoding/binary"
	"strconv"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/types"
)

// maxMessage is the most that PostgreSQL reads.
const maxMessage = 1<<30 - 1

// A form is how the values of a column are written. The commonest have a way that calls nothing.
type form uint8

const (
	anyText form = iota
	anyBinary
	encodedText // in an encoding other than the server's
	encodedBinary
	int4Text
	int8Text
	stringText
	stringBinary
)

func (p *plugin) formOf(t *types.Type) form {
	base := t.Underlying()
	isString := base == types.Text || base == types.Varchar || base == types.Bpchar
	sendsBinary := p.binary && !base.Contains(func(part *types.Type) bool { return part == types.Aclitem })
	if p.Encoding != nil && p.Encoding.Converts() {
		// What has no binary form in that encoding goes as text.
		if converts, err := session.Binary.Converts(t, p.Encoding); !sendsBinary || err != nil {
			return encodedText
		} else if converts {
			return encodedBinary
		}
	}
	switch {
	case sendsBinary && isString:
		return stringBinary
	case sendsBinary:
		return anyBinary
	case isString:
		return stringText
	case base == types.Int4:
		return int4Text
	case base == types.Int8:
		return int8Text
	}
	return anyText
}

func (f form) kind() ValueKind {
	if f == anyBinary || f == encodedBinary || f == stringBinary {
		return Binary
	}
	return Text
}

func (p *plugin) appendEncoded(dst []byte, text string) ([]byte, error) {
	if p.Encoding == nil || !p.Encoding.Converts() {
		return append(dst, text...), nil
	}
	return p.Encoding.AppendEncoded(dst, text)
}

func (p *plugin) Change(tx *decode.Transaction, c *decode.Changes) error {
	t, err := p.table(c.Table)
	if err != nil || c.Operation == catalog.OnDelete && c.Old == nil {
		return err
	}
	f := t.filters[c.Operation]
	if f != nil {
		if err := p.judge(f, c); err != nil {
			return err
		}
	}
	introduced := false
	for _, row := range c.Rows {
		operation := c.Operation
		if f != nil {
			switch p.fates[row] {
			case 0:
				continue
			case passedBefore:
				operation = catalog.OnDelete
			case passesAfter:
				operation = catalog.OnInsert
			}
		}
		if !introduced {
			if err := p.introduce(tx, t, c.LSN, c.XID); err != nil {
				return err
			}
			introduced = true
		}
		message, err := p.appendChange(p.buffer[:0], t, c, operation, row)
		if err == nil {
			err = p.write(tx, c.LSN, message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendChange writes an Insert, an Update or a Delete straight from the vectors.
func (p *plugin) appendChange(dst []byte, t *table, c *decode.Changes, operation catalog.TriggerEvent, row int32) (_ []byte, err error) {
	within, old := p.streamed(c.XID), OldKey
	if t.as.Identity == catalog.ReplicaFull {
		old = OldRow
	}
	switch operation {
	case catalog.OnInsert: // If it was an update, the subscriber has no values to keep.
		return p.appendRow(append(within.startAbout(dst, tagInsert, t.as.OID), tagNew), t, c.New, c.Old, row)
	case catalog.OnDelete:
		return p.appendRow(append(within.startAbout(dst, tagDelete, t.as.OID), byte(old)), t, c.Old, nil, row)
	}
	if dst = within.startAbout(dst, tagUpdate, t.as.OID); c.HasOld(row) {
		if dst, err = p.appendRow(append(dst, byte(old)), t, c.Old, nil, row); err != nil {
			return nil, err
		}
	}
	return p.appendRow(append(dst, tagNew), t, c.New, nil, row)
}

// appendRow writes a Tuple. It takes unchanged values from kept, if that has them.
func (p *plugin) appendRow(dst []byte, t *table, values, kept []*types.Vector, row int32) (_ []byte, err error) {
	dst = append16(dst, len(t.forms))
	for i, column := range t.as.Columns {
		v, form := values[column], t.forms[i]
		switch {
		case v.IsNull(row):
			dst = append(dst, byte(Null))
			continue
		case !v.IsPacked(row):
		case kept == nil || kept[column].IsNull(row):
			dst = append(dst, byte(Unchanged))
			continue
		default:
			v = kept[column]
		}
		dst = append(dst, byte(form.kind()), 0, 0, 0, 0)
		start := len(dst)
		switch form {
		case int4Text:
			dst = strconv.AppendInt(dst, int64(types.Values[int32](v)[row]), 10)
		case int8Text:
			dst = strconv.AppendInt(dst, types.Values[int64](v)[row], 10)
		case stringText, stringBinary:
			dst = append(dst, types.Values[string](v)[row]...)
		case anyText, encodedText:
			dst = types.AppendText(dst, p.Style, t.Columns[column].Type, v, row)
		default:
			dst = types.AppendBinary(dst, p.Style, t.Columns[column].Type, v, row)
		}
		if form == encodedText || form == encodedBinary {
			if dst, err = p.appendEncoded(dst[:start], string(dst[start:])); err != nil {
				return nil, err
			}
		}
		if len(dst) > maxMessage {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, `a row of table "%s.%s" is too large to replicate`, t.Schema, t.Name)
		}
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst, nil
}
