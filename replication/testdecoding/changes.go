package testdecoding

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/datetime"
)

// labels are the parts of a table's lines that do not vary.
type labels struct {
	table   *decode.Table
	name    string
	columns []string
}

func qualified(t *decode.Table) string {
	return types.QuoteIdentifier(t.Schema) + "." + types.QuoteIdentifier(t.Name)
}

func (p *plugin) labelsOf(t *decode.Table) *labels {
	if l := p.labels[t.OID]; l != nil && l.table == t {
		return l
	}
	l := &labels{table: t, name: "table " + qualified(t) + ": "}
	for _, c := range t.Columns {
		name := c.Type.SQLName
		if c.Type.Definer != 0 && !c.Type.OfExtension() && !slices.Contains(p.SearchPath, c.Type.SchemaName) {
			name = c.Type.QualifiedName()
		}
		l.columns = append(l.columns, " "+types.QuoteIdentifier(c.Name)+"["+name+"]:")
	}
	p.labels[t.OID] = l
	return l
}

func (p *plugin) Change(tx *decode.Transaction, c *decode.Changes) error {
	err := p.beforeChange(tx, c.LSN)
	if p.inBlock {
		for i, text := 0, p.streamed(tx, "change"); i < len(c.Rows) && err == nil; i++ {
			err = p.write(c.LSN, tx.XID, text)
		}
		return err
	}
	for i, l := 0, p.labelsOf(c.Table); i < len(c.Rows) && err == nil; i++ {
		p.line = p.appendChange(p.line[:0], l, c, c.Rows[i])
		err = p.Output.Write(c.LSN, tx.XID, p.line)
	}
	return err
}

func (p *plugin) appendChange(dst []byte, l *labels, c *decode.Changes, row int32) []byte {
	dst = append(append(append(dst, l.name...), c.Operation.String()...), ':')
	switch deletes := c.Operation == catalog.OnDelete; {
	case deletes && !c.HasOld(row):
		return append(dst, " (no-tuple-data)"...)
	case deletes:
		return p.appendRow(dst, l, c.Old, row, true)
	case c.HasOld(row):
		dst = append(p.appendRow(append(dst, " old-key:"...), l, c.Old, row, true), " new-tuple:"...)
	}
	return p.appendRow(dst, l, c.New, row, false)
}

func (p *plugin) appendRow(dst []byte, l *labels, values []*types.Vector, row int32, skipNulls bool) []byte {
	for i, v := range values {
		switch column := &l.table.Columns[i]; {
		case column.Dropped || skipNulls && v.IsNull(row):
		case v.IsNull(row):
			dst = append(append(dst, l.columns[i]...), "null"...)
		case v.IsPacked(row):
			dst = append(append(dst, l.columns[i]...), "unchanged-toast-datum"...)
		default:
			dst = p.appendLiteral(append(dst, l.columns[i]...), column.Type, v, row)
		}
	}
	return dst
}

func (p *plugin) appendLiteral(dst []byte, t *types.Type, v *types.Vector, row int32) []byte {
	switch t {
	case types.Int2, types.Int4, types.Int8, types.Oid, types.Float4, types.Float8, types.Numeric:
		return types.AppendText(dst, p.Style, t, v, row)
	case types.Bool:
		if v.Get(row).Bool() {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	case types.Bit, types.Varbit:
		dst = append(dst, 'B')
	}
	start := len(dst) + 1
	if dst = types.AppendText(append(dst, '\''), p.Style, t, v, row); bytes.IndexByte(dst[start:], '\'') >= 0 {
		dst = append(dst[:start], bytes.ReplaceAll(dst[start:], []byte("'"), []byte("''"))...)
	}
	return append(dst, '\'')
}

func (p *plugin) Truncate(tx *decode.Transaction, t *decode.Truncate) error {
	if err := p.beforeChange(tx, t.LSN); err != nil {
		return err
	}
	if p.inBlock {
		return p.write(t.LSN, tx.XID, p.streamed(tx, "truncate"))
	}
	var names []string
	for _, table := range t.Tables {
		names = append(names, qualified(table))
	}
	text := "table " + strings.Join(names, ", ") + ": TRUNCATE:"
	if t.RestartIdentity {
		text += " restart_seqs"
	}
	if t.Cascade {
		text += " cascade"
	} else if !t.RestartIdentity {
		text += " (no-flags)"
	}
	return p.write(t.LSN, tx.XID, text)
}

// formatTime uses the ISO style, whatever DateStyle is.
func (p *plugin) formatTime(t time.Time) string {
	return string(datetime.FromTime(t).AppendIn(nil, p.Style.Zone))
}
