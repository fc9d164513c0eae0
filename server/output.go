package server

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgproto3/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/waitevent"
	"github.com/pgcalf/pgcalf/types"
)

const (
	// flushSize is how much output gathers before it is sent unasked.
	flushSize = 64 << 10
	// keptOutputSize is the largest buffer that an idle connection keeps.
	keptOutputSize = 1 << 20
)

func (c *conn) flush() error {
	if len(c.out) > 0 && c.broken == nil {
		c.waits.Begin(waitevent.ClientWrite)
		_, c.broken = c.stream.Write(c.out)
		c.waits.End()
	}
	c.out = c.out[:0]
	return c.broken
}

func (c *conn) flushIfFull() error {
	if len(c.out) < flushSize {
		return nil
	}
	return c.flush()
}

func (c *conn) send(m pgproto3.BackendMessage) {
	if out, err := m.Encode(c.out); err != nil {
		c.broken = err
	} else {
		c.out = out
	}
}

// begin starts a message that is built in place, and end fills in its length.
func (c *conn) begin(kind byte) (start int) {
	c.out = append(c.out, kind, 0, 0, 0, 0)
	return len(c.out) - 4
}

func (c *conn) end(start int) { binary.BigEndian.PutUint32(c.out[start:], uint32(len(c.out)-start)) }

func (c *conn) ready() error {
	c.sendNotifications()
	c.session.ReportSettings()
	c.session.Idle()
	start := c.begin('Z')
	c.out = append(c.out, c.session.Status())
	c.end(start)
	err := c.flush()
	if c.message = (message{}); cap(c.out) > keptOutputSize {
		c.out = nil
	}
	return err
}

// maxReportField keeps an error that quotes a huge value within what a message can hold.
const maxReportField = 1 << 20

func (c *conn) fields(severity string, e *pgerr.Error) *pgproto3.ErrorResponse {
	printable := func(s string) string {
		return c.encoded(strings.ToValidUTF8(strings.ReplaceAll(s[:min(len(s), maxReportField)], "\x00", `\0`), "?"))
	}
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: printable(e.Message), Detail: printable(e.Detail), Hint: printable(e.Hint), Where: printable(e.Where),
		SchemaName: c.encoded(e.Schema), TableName: c.encoded(e.Table), ColumnName: c.encoded(e.Column),
		DataTypeName: c.encoded(e.DataType), ConstraintName: c.encoded(e.Constraint),
	}
	if e.InternalPosition > 0 && e.InternalPosition <= len(e.InternalQuery)+1 {
		response.InternalQuery = printable(e.InternalQuery)
		response.InternalPosition = int32(utf8.RuneCountInString(e.InternalQuery[:e.InternalPosition-1]) + 1)
	}
	if e.Position > 0 && c.session != nil {
		if source := c.session.Source(); e.Position <= len(source)+1 {
			response.Position = int32(utf8.RuneCountInString(source[:e.Position-1]) + 1)
		}
	}
	return response
}

// report logs an error and sends it.
func (c *conn) report(severity string, e *pgerr.Error) {
	c.server.instance.LogError(c.session, severity, e)
	c.send(c.fields(severity, e))
}

func (c *conn) Notice(severity string, notice *pgerr.Error) {
	c.send((*pgproto3.NoticeResponse)(c.fields(severity, notice)))
}

func (c *conn) SettingChanged(name, value string) {
	c.send(&pgproto3.ParameterStatus{Name: name, Value: c.encoded(value)})
}

func (c *conn) Describe(result *session.Result) {
	n := len(result.Columns)
	c.description.Fields = slices.Grow(c.description.Fields[:0], n)[:n]
	for i, column := range result.Columns {
		field := &c.description.Fields[i]
		t, typmod := column.Typ.UnderlyingWith(column.Mod)
		*field = pgproto3.FieldDescription{
			Name: append(field.Name[:0], c.encoded(column.Name)...), TableOID: uint32(column.Table), TableAttributeNumber: uint16(column.Attnum),
			DataTypeOID: uint32(t.OID), DataTypeSize: t.Length, TypeModifier: typmod,
			Format: int16(result.Formats.Of(i)),
		}
	}
	c.send(&c.description)
}

// Rows formats each value straight into the output buffer.
func (c *conn) Rows(result *session.Result, style *types.Style, batch *types.Batch) error {
	encoding := c.encoding()
	converts := encoding.Converts()
	for _, row := range batch.Sel {
		start := c.begin('D')
		out := binary.BigEndian.AppendUint16(c.out, uint16(len(result.Columns)))
		for i := range result.Columns {
			out = binary.BigEndian.AppendUint32(out, math.MaxUint32) // the length of NULL
			t, vector, value := result.Columns[i].Typ, batch.Columns[i], len(out)
			switch {
			case vector.IsNull(row):
				continue
			case result.Formats.Of(i) == session.Binary:
				out = types.AppendBinary(out, style, t, vector, row)
			default:
				out = types.AppendText(out, style, t, vector, row)
			}
			var err error
			if converts {
				out, err = encodeValue(out, value, t, result.Formats.Of(i), encoding)
			}
			if len(out)-start > maxLargeMessage {
				err = errRowTooLong()
			}
			if err != nil {
				c.out = c.out[:start-1]
				return err
			}
			binary.BigEndian.PutUint32(out[value-4:], uint32(len(out)-value))
		}
		c.out = out
		c.end(start)
		if err := c.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func errRowTooLong() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").WithDetail("A row cannot be longer than %d bytes.", maxLargeMessage)
}

func (c *conn) Complete(tag session.Tag) {
	if tag.Command == "" {
		c.send(&pgproto3.EmptyQueryResponse{})
		return
	}
	start := c.begin('C')
	if c.out = append(c.out, tag.Command...); tag.Counted {
		c.out = strconv.AppendInt(append(c.out, ' '), tag.Rows, 10)
	}
	c.out = append(c.out, 0)
	c.end(start)
}
