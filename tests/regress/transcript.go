package regress

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// Run runs a script and returns its transcript, or as much as there was before the connection failed.
func Run(ctx context.Context, conn *pgconn.PgConn, script string) (string, error) {
	statements, err := parseScript(script)
	if err != nil {
		return "", err
	}
	t := transcript{types: pgtype.NewMap()}
	for i, s := range statements {
		if i > 0 {
			t.line("")
		}
		t.line(s.echo)
		if err := t.exchange(ctx, conn, s); err != nil {
			return t.text.String(), fmt.Errorf("running %q: %w", s.sql, err)
		}
	}
	return t.text.String(), nil
}

type transcript struct {
	text  strings.Builder
	types *pgtype.Map
	// result holds the column names and then the rows, until the command is known to have succeeded.
	// How many rows precede an error depends on the plan.
	result []string
}

func (t *transcript) line(s string) { t.text.WriteString(s + "\n") }

func (t *transcript) exchange(ctx context.Context, conn *pgconn.PgConn, s statement) error {
	frontend := conn.Frontend()
	frontend.Send(&pgproto3.Query{String: s.sql})
	for {
		if err := frontend.Flush(); err != nil {
			return err
		}
		message, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return err
		}
		switch message.(type) {
		case *pgproto3.ReadyForQuery:
			return nil
		case *pgproto3.CopyInResponse:
			frontend.Send(&pgproto3.CopyData{Data: []byte(s.copyData)})
			frontend.Send(&pgproto3.CopyDone{})
		default:
			t.note(message, s.unordered)
		}
	}
}

func (t *transcript) note(message pgproto3.BackendMessage, unordered bool) {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		t.result = []string{joinCells(m.Fields, t.columnHeading)}
	case *pgproto3.DataRow:
		t.result = append(t.result, joinCells(m.Values, formatValue))
	case *pgproto3.CopyOutResponse:
		t.result = []string{"COPY data"}
	case *pgproto3.CopyData:
		t.result = append(t.result, strings.TrimSuffix(string(m.Data), "\n"))
	case *pgproto3.CommandComplete:
		if unordered && len(t.result) > 0 {
			slices.Sort(t.result[1:])
		}
		t.line(strings.Join(append(t.result, string(m.CommandTag)), "\n"))
		t.result = nil
	case *pgproto3.ErrorResponse:
		t.line(fmt.Sprintf("%s %s: %s", m.Severity, m.Code, m.Message))
		t.result = nil
	case *pgproto3.NoticeResponse:
		t.line(fmt.Sprintf("%s %s: %s", m.Severity, m.Code, m.Message))
	}
}

func joinCells[T any](cells []T, format func(T) string) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = format(cell)
	}
	return strings.Join(texts, " | ")
}

// typesUnknownToPgx are the built-in types that scripts meet and that pgx has no name for.
var typesUnknownToPgx = map[uint32]string{24: "regproc", 2202: "regprocedure", 2205: "regclass", 2206: "regtype", 2278: "void", 4089: "regnamespace", 4096: "regrole"}

func (t *transcript) columnHeading(field pgproto3.FieldDescription) string {
	const firstUserOID = 14000 // the types of extensions are below 16384 here, and above it in PostgreSQL
	name, known := typesUnknownToPgx[field.DataTypeOID]
	if builtin, ok := t.types.TypeForOID(field.DataTypeOID); ok {
		name = builtin.Name
	} else if field.DataTypeOID >= firstUserOID {
		name = "user-defined"
	} else if !known {
		name = fmt.Sprint(field.DataTypeOID)
	}
	return string(field.Name) + ":" + name
}

func formatValue(value []byte) string {
	text := string(value)
	switch {
	case value == nil:
		return "NULL"
	case text == "" || text == "NULL" || strings.HasSuffix(text, " "):
		return strconv.Quote(text)
	}
	return text
}
