package syntax

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// conditions has a line for each SQLSTATE of an error: its name, and the code. A few names have two.
//
//go:embed conditions.txt
var conditions string

// ConditionCodes returns the SQLSTATEs that a condition's name stands for, of which there is at least one.
func ConditionCodes(name string) (codes []pgerr.Code, err error) {
	for line := range strings.Lines(conditions) {
		if known, code, _ := strings.Cut(line, " "); known == name {
			codes = append(codes, pgerr.Code(strings.TrimSpace(code)))
		}
	}
	if codes == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, `unrecognized exception condition "%s"`, name)
	}
	return codes, nil
}

// IsSQLState reports whether text has the form of a SQLSTATE.
func IsSQLState(text string) bool {
	return len(text) == 5 && strings.Trim(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// condition reads a condition's name, or SQLSTATE and a code.
func (p *reader) condition() (codes []pgerr.Code, written string) {
	if p.accept("sqlstate") {
		start := p.token
		if written = p.stringConstant(); !IsSQLState(written) {
			p.failAt(start, pgerr.SyntaxError, `invalid SQLSTATE code at or near "%s"`, start.Text())
		}
		return []pgerr.Code{pgerr.Code(written)}, written
	}
	written = p.name()
	codes, err := ConditionCodes(written)
	p.fail(err)
	return codes, written
}

func (p *reader) raise() Stmt {
	stmt := &Raise{Place: p.place("RAISE"), Level: "exception"}
	if p.advance(); p.at(";") {
		return stmt
	}
	if p.accept("debug", "log", "info", "notice", "warning", "exception") {
		stmt.Level = p.previous.Name()
	}
	if p.token.IsString() {
		if stmt.Format = splitFormat(p.stringConstant()); p.accept(",") {
			stmt.Args = p.expressions(";", "using")
		}
	} else if !p.at("using") {
		var codes []pgerr.Code
		if codes, stmt.Condition = p.condition(); codes != nil {
			stmt.Code = codes[0]
		}
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		if !p.accept("errcode", "message", "detail", "hint", "column", "constraint", "datatype", "table", "schema") {
			p.failNear("unrecognized RAISE statement option")
		}
		name := strings.ToUpper(p.previous.Text())
		if !p.accept("=", ":=") {
			p.failNear(`syntax error, expected "="`)
		}
		stmt.Options = append(stmt.Options, RaiseOption{name, p.expression(";", ",")})
	}
	switch wanted := max(len(stmt.Format)-1, 0); {
	case !p.at(";"):
	case wanted > len(stmt.Args):
		p.fail(pgerr.New(pgerr.SyntaxError, "too few parameters specified for RAISE"))
	case wanted < len(stmt.Args):
		p.fail(pgerr.New(pgerr.SyntaxError, "too many parameters specified for RAISE"))
	}
	return stmt
}

// splitFormat returns the text around each % that is not doubled.
func splitFormat(format string) []string {
	const percent = "\x00" // No text has it.
	pieces := strings.Split(strings.ReplaceAll(format, "%%", percent), "%")
	for i, piece := range pieces {
		pieces[i] = strings.ReplaceAll(piece, percent, "%")
	}
	return pieces
}

func (p *reader) assert() Stmt {
	stmt := &Assert{Place: p.place("ASSERT")}
	p.advance()
	if stmt.Condition = p.expression(";", ","); p.accept(",") {
		stmt.Message = p.expression(";")
	}
	return stmt
}

func (p *reader) getDiagnostics() Stmt {
	current := []string{"ROW_COUNT", "PG_ROUTINE_OID"}
	stacked := []string{
		"RETURNED_SQLSTATE", "MESSAGE_TEXT", "PG_EXCEPTION_DETAIL", "PG_EXCEPTION_HINT", "PG_EXCEPTION_CONTEXT",
		"COLUMN_NAME", "CONSTRAINT_NAME", "PG_DATATYPE_NAME", "TABLE_NAME", "SCHEMA_NAME",
	}
	stmt, area, refused := &GetDiagnostics{Place: p.place("GET DIAGNOSTICS")}, "CURRENT", stacked
	start := p.advance()
	if stmt.Stacked = p.accept("current", "stacked") && p.previous.Is("stacked"); stmt.Stacked {
		stmt.Kind, area, refused = "GET STACKED DIAGNOSTICS", "STACKED", current
	}
	p.expect("diagnostics")
	for more := true; more; more = p.accept(",") {
		first := p.token
		target := p.target()
		if target.IsRow() && target.Field == "" || p.at("[") {
			p.failAt(first, pgerr.SyntaxError, `"%s" is not a scalar variable`, target.Name)
		}
		if p.oneOf("=", ":="); !p.accept(current...) && !p.accept(stacked...) && !p.accept("pg_context") {
			p.failNear("unrecognized GET DIAGNOSTICS item")
		}
		name := strings.ToUpper(p.previous.Text())
		if slices.Contains(refused, name) {
			p.failAt(start, pgerr.SyntaxError, "diagnostics item %s is not allowed in GET %s DIAGNOSTICS", name, area)
		}
		stmt.Items = append(stmt.Items, DiagnosticsItem{target, name})
	}
	return stmt
}
