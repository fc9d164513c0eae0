// Package script runs files of SQL over a client's connection, a statement at a time as psql does.
//
// This package is internal to pgcalf; its API may change.
package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgcalf/pgcalf/parser"
)

// Statement is a statement of a script.
type Statement struct {
	SQL  string
	Line int // on which it starts, from 1
	// Data is what follows a COPY FROM STDIN, up to a line that is only a backslash and a dot.
	Data             string
	copyFrom, copyTo bool
}

// Statements yields the statements of a script. A command of psql's is one too, which Run refuses,
// but for the two with which pg_dump switches the others off.
func Statements(script string) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		rest, line := strings.TrimPrefix(script, "\uFEFF"), 1
		take := func(n int) (taken string) {
			taken, rest = rest[:n], rest[n:]
			line += strings.Count(taken, "\n")
			return taken
		}
		for take(parser.FirstToken(rest)); rest != ""; take(parser.FirstToken(rest)) {
			s := Statement{Line: line}
			if rest[0] == '\\' {
				s.SQL = strings.TrimSpace(take(lineLength(rest)))
			} else {
				s.SQL = take(parser.StatementLength(rest))
				s.copyFrom, s.copyTo = parser.ClientCopy(s.SQL)
			}
			if s.copyFrom {
				take(lineLength(rest))
				s.Data = take(dataLength(rest))
				take(lineLength(rest))
			}
			if command := s.command(); s.SQL != ";" && command != `\restrict` && command != `\unrestrict` && !yield(s) {
				return
			}
		}
	}
}

func lineLength(text string) int {
	for line := range strings.Lines(text) {
		return len(line)
	}
	return 0
}

func dataLength(text string) (length int) {
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, "\r\n") == `\.` {
			break
		}
		length += len(line)
	}
	return length
}

// command returns the name of a command of psql's, or "".
func (s Statement) command() string {
	if s.SQL[0] != '\\' {
		return ""
	}
	return strings.Fields(s.SQL)[0]
}

// Run runs the statement. Its result, unless it is a COPY, goes to show, which may leave rows unread. The
// data of COPY TO STDOUT goes to out, and then there is no tag.
func (s Statement) Run(ctx context.Context, conn *pgconn.PgConn, out io.Writer, show func(*pgconn.ResultReader)) (tag pgconn.CommandTag, err error) {
	switch {
	case s.command() != "":
		return tag, fmt.Errorf("the psql command %s is not supported", s.command())
	case s.copyFrom:
		return conn.CopyFrom(ctx, strings.NewReader(s.Data), s.SQL)
	case s.copyTo:
		_, err = conn.CopyTo(ctx, out, s.SQL)
		return tag, err
	}
	results := conn.Exec(ctx, s.SQL)
	for results.NextResult() {
		show(results.ResultReader())
		tag, _ = results.ResultReader().Close() // results has its error too
	}
	return tag, results.Close()
}

// ErrorLine returns the line of the script at which an error of the statement arose.
func (s Statement) ErrorLine(err error) int {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if characters := []rune(s.SQL); ok && e.Position > 0 {
		return s.Line + strings.Count(string(characters[:min(int(e.Position)-1, len(characters))]), "\n")
	}
	return s.Line
}
