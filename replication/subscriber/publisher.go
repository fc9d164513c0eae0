package subscriber

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/replication/upstream"
	"github.com/pgcalf/pgcalf/session/ddl"
	"github.com/pgcalf/pgcalf/storage/wal"
	"github.com/pgcalf/pgcalf/types"
)

// A publisher is a connection to one, and the questions that a subscription asks it.
type publisher struct {
	ctx  context.Context
	conn *upstream.Conn
	sub  *catalog.Subscription
}

// CheckConnInfo checks a connection string without connecting.
func (*Launcher) CheckConnInfo(connInfo string, untrusted bool) error {
	info, err := upstream.ParseConnInfo(connInfo)
	if err != nil || !untrusted {
		return err
	}
	return info.CheckUntrusted()
}

// Connect is for a statement about the subscription.
func (*Launcher) Connect(ctx context.Context, sub *catalog.Subscription, untrusted bool) (ddl.Publisher, error) {
	p, err := connect(ctx, sub, untrusted, sub.Name)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func connect(ctx context.Context, sub *catalog.Subscription, untrusted bool, as string) (*publisher, error) {
	conn, err := upstream.Connect(ctx, upstream.Config{ConnInfo: sub.ConnInfo, Logical: true, ApplicationName: as, Untrusted: untrusted})
	if pgerr.Is(err, pgerr.ConnectionFailure) {
		return nil, remoteError(err, pgerr.ConnectionFailure, "could not connect to the publisher")
	} else if err != nil {
		return nil, err
	}
	return &publisher{ctx, conn, sub}, nil
}

func (p *publisher) Close() { p.conn.Close() }

// remoteError says what could not be done, and then what the publisher or the connection said.
func remoteError(err error, code pgerr.Code, format string, args ...any) error {
	cause, severity := pgerr.From(err), "ERROR:  "
	if cause.Code == pgerr.ConnectionFailure {
		severity = ""
	}
	e := pgerr.New(code, "%s: %s%s", fmt.Sprintf(format, args...), severity, cause.Message)
	e.Detail, e.Hint = cause.Detail, cause.Hint
	return e
}

func (p *publisher) failure(err error, failed string) error {
	if err == nil || p.ctx.Err() != nil {
		return err
	}
	return remoteError(err, pgerr.ConnectionFailure, "%s", failed)
}

// query makes each row at least as wide as any that is asked for here, whatever the publisher sent.
func (p *publisher) query(failed, sql string) ([]upstream.Row, error) {
	const widest = 4
	rows, err := p.conn.Query(p.ctx, sql)
	for i, row := range rows {
		rows[i] = append(row, make([]string, max(0, widest-len(row)))...)
	}
	return rows, p.failure(err, failed)
}

// quotedName is for a command of the protocol, whose keywords are not those of SQL.
func quotedName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literals(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = expr.QuoteLiteral(name)
	}
	return strings.Join(quoted, ", ")
}

func (p *publisher) Existing(publications []string) (existing []string, err error) {
	rows, err := p.query("could not receive list of publications from the publisher",
		"SELECT pubname FROM pg_catalog.pg_publication WHERE pubname IN ("+literals(publications)+") ORDER BY 1")
	for _, row := range rows {
		existing = append(existing, row[0])
	}
	return existing, err
}

func errColumnLists(table ddl.RemoteTable) error {
	return pgerr.New(pgerr.FeatureNotSupported, `cannot use different column lists for table "%s.%s" in different publications`, table.Schema, table.Name)
}

func (p *publisher) Tables(publications []string) (tables []ddl.RemoteTable, err error) {
	if len(publications) == 0 {
		return nil, nil
	}
	names := literals(publications)
	sql := "SELECT schemaname, tablename FROM pg_catalog.pg_publication_tables WHERE pubname IN (" + names + ")"
	if p.conn.ServerVersion >= 16 { // This leaves out a partition whose ancestor another of them publishes.
		sql = "SELECT n.nspname, c.relname, t.attrs FROM pg_catalog.pg_get_publication_tables(" + names + ") t " +
			"JOIN pg_catalog.pg_class c ON c.oid = t.relid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
	}
	rows, err := p.query("could not receive list of replicated tables from the publisher", sql+" ORDER BY 1, 2")
	for i, row := range rows {
		switch table := (ddl.RemoteTable{Schema: row[0], Name: row[1]}); {
		case i == 0 || table != tables[len(tables)-1]:
			tables = append(tables, table)
		case row[2] != rows[i-1][2]:
			return nil, errColumnLists(table)
		}
	}
	return tables, err
}

func (p *publisher) Relayed(publications []string) (map[string][]ddl.RemoteTable, error) {
	rows, err := p.query("could not receive list of replicated tables from the publisher",
		"SELECT t.pubname, t.schemaname, t.tablename FROM pg_catalog.pg_publication_tables t "+
			"JOIN pg_catalog.pg_namespace n ON n.nspname = t.schemaname JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename "+
			"JOIN pg_catalog.pg_subscription_rel r ON r.srrelid = c.oid WHERE t.pubname IN ("+literals(publications)+")")
	relayed := map[string][]ddl.RemoteTable{}
	for _, row := range rows {
		relayed[row[0]] = append(relayed[row[0]], ddl.RemoteTable{Schema: row[1], Name: row[2]})
	}
	return relayed, err
}

func (p *publisher) createSlot(name, options string) ([]upstream.Row, error) {
	rows, err := p.query(fmt.Sprintf(`could not create replication slot "%s"`, name), "CREATE_REPLICATION_SLOT "+quotedName(name)+" LOGICAL pgoutput "+options)
	if pgerr.Is(err, pgerr.ConnectionFailure) {
		pgerr.From(err).Code = pgerr.ProtocolViolation
	}
	return rows, err
}

// CreateSlot spells its options the old way, which every version reads.
func (p *publisher) CreateSlot(name string, twoPhase bool) error {
	options := "NOEXPORT_SNAPSHOT"
	if twoPhase && p.conn.ServerVersion >= 15 {
		options += " TWO_PHASE"
	}
	_, err := p.createSlot(name, options)
	return err
}

func (p *publisher) dropSlot(name string, ifExists bool) error {
	_, err := p.conn.Query(p.ctx, "DROP_REPLICATION_SLOT "+quotedName(name)+" WAIT")
	if ifExists && pgerr.Is(err, pgerr.UndefinedObject) {
		return nil
	}
	return p.failure(err, fmt.Sprintf(`could not drop replication slot "%s" on publisher`, name))
}

func (p *publisher) DropSlot(name string) error { return p.dropSlot(name, false) }

func (p *publisher) DropSyncSlot(table types.OID) error {
	return p.dropSlot(p.sub.SyncSlot(table), true)
}

// beginCopy makes a table's slot, and begins a transaction that sees just what comes before its position.
func (p *publisher) beginCopy(table types.OID) (wal.LSN, error) {
	if _, err := p.query("table copy could not start transaction on publisher", "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ"); err != nil {
		return 0, err
	}
	rows, err := p.createSlot(p.sub.SyncSlot(table), "USE_SNAPSHOT")
	return positionIn(rows, 1, err)
}

// position returns the end of the publisher's log.
func (p *publisher) position() (wal.LSN, error) {
	rows, err := p.query("could not receive database system identifier and timeline ID from the primary server", "IDENTIFY_SYSTEM")
	return positionIn(rows, 2, err)
}

func positionIn(rows []upstream.Row, column int, err error) (wal.LSN, error) {
	if err != nil {
		return 0, err
	}
	if len(rows) != 1 {
		return 0, pgerr.New(pgerr.ProtocolViolation, "invalid response from primary server")
	}
	position, err := types.LSN.IO.Parse(nil, rows[0][column], types.NoTypmod)
	return position.LSN(), err
}

// A source is what is to be copied of a remote table.
type source struct {
	pgoutput.Relation
	partitioned bool
	generated   bool     // some column is
	filters     []string // a row must pass one, if there are any
}

func (s *source) columnList() string {
	var names []string
	for _, column := range s.Columns {
		names = append(names, types.QuoteIdentifier(column.Name))
	}
	return strings.Join(names, ", ")
}

func (p *publisher) describe(table ddl.RemoteTable, publications []string) (*source, error) {
	failed := fmt.Sprintf(`could not fetch table info for table "%s.%s" from publisher`, table.Schema, table.Name)
	schema, name, generated := expr.QuoteLiteral(table.Schema), expr.QuoteLiteral(table.Name), "''"
	if p.conn.ServerVersion >= 12 {
		generated = "a.attgenerated"
	}
	columns, err := p.query(failed, "SELECT c.relkind, a.attname, "+generated+" FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace "+
		"LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped WHERE n.nspname = "+schema+" AND c.relname = "+name+" ORDER BY a.attnum")
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, pgerr.New(pgerr.UndefinedObject, `table "%s.%s" not found on publisher`, table.Schema, table.Name)
	}
	s := &source{Relation: pgoutput.Relation{Schema: table.Schema, Name: table.Name}, partitioned: columns[0][0] != "r"}
	var listed []string
	if p.conn.ServerVersion >= 15 {
		rows, err := p.query(failed, "SELECT pubname, rowfilter, attnames, unnest(attnames) FROM pg_catalog.pg_publication_tables "+
			"WHERE schemaname = "+schema+" AND tablename = "+name+" AND pubname IN ("+literals(publications)+")")
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if row[2] != rows[0][2] {
				return nil, errColumnLists(table)
			}
			if listed = append(listed, row[3]); !slices.Contains(s.filters, row[1]) {
				s.filters = append(s.filters, row[1])
			}
		}
		if slices.Contains(s.filters, "") {
			s.filters = nil
		}
	}
	for _, row := range columns {
		sendsGenerated := listed != nil && p.conn.ServerVersion >= 18
		if row[1] != "" && (listed == nil || slices.Contains(listed, row[1])) && (row[2] == "" || sendsGenerated) {
			s.Columns, s.generated = append(s.Columns, pgoutput.Column{Name: row[1]}), s.generated || row[2] != ""
		}
	}
	return s, nil
}
