// Package parser turns SQL text into PostgreSQL's own parse tree. It is the only caller of
// pg_query_go, whose C code trusts its input: so nothing reaches it that is not valid UTF-8, free
// of NULs and of bounded depth. Trees are never changed once returned, so sessions may share them.
// Their locations are byte offsets in the whole text.
//
// This package is internal to pgcalf; its API may change.
package parser

import (
	"errors"
	"strings"
	"unicode"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	grammar "github.com/pganalyze/pg_query_go/v5/parser"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// Statement is one parsed statement.
//
// The options of COMPRESSION name WITH (...) are in the ColumnDef's Fdwoptions, as DefElems with
// String values. In ALTER COLUMN ... SET COMPRESSION, the command's Def is such a ColumnDef if
// there are options, and the grammar's String otherwise.
type Statement struct {
	Node *pg_query.Node
	Text string
	// LongNames are its identifiers that the grammar cut short.
	LongNames []string
}

// CompressionMethod is the Amtype of CREATE ACCESS METHOD ... TYPE COMPRESSION.
const CompressionMethod = "c"

// Parse parses any number of statements.
func Parse(sql string) ([]Statement, error) {
	if err := types.ValidateText(sql); err != nil {
		return nil, err
	}
	if err := checkDepth(sql); err != nil {
		return nil, err
	}
	standard, extensions, err := removeExtensions(sql)
	if err != nil {
		return nil, err
	}
	tree, err := pg_query.Parse(standard)
	if err != nil {
		return nil, translate(err, standard)
	}
	statements := make([]Statement, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		start, end := int(raw.StmtLocation), len(sql)
		if raw.StmtLen > 0 {
			end = start + int(raw.StmtLen)
		}
		statements[i] = Statement{Node: raw.Stmt, Text: strings.TrimSpace(sql[start:end]), LongNames: longNames(sql[start:end])}
		for ; len(extensions) > 0 && extensions[0].at.start < end; extensions = extensions[1:] {
			if !extensions[0].restore(raw.Stmt) {
				return nil, errSyntax(extensions[0].at)
			}
		}
	}
	return statements, nil
}

func longNames(sql string) (names []string) {
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; t = s.next() {
		name := t.text
		switch {
		case len(name) <= types.MaxNameSize || t.kind != word && t.kind != quotedName:
			continue
		case t.kind == quotedName:
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		default:
			name = strings.Map(foldASCII, name)
		}
		if len(name) > types.MaxNameSize {
			names = append(names, name)
		}
	}
	return names
}

func foldASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(r)
}

// ParseExpr parses one expression, such as a stored default.
func ParseExpr(sql string) (*pg_query.Node, error) {
	statements, err := Parse("SELECT (" + sql + "\n)")
	if err != nil {
		return nil, err
	}
	targets := statements[0].Node.GetSelectStmt().GetTargetList()
	if len(statements) != 1 || len(targets) != 1 {
		return nil, pgerr.New(pgerr.SyntaxError, "%q is not one expression", sql)
	}
	return targets[0].GetResTarget().GetVal(), nil
}

// Deparse writes a statement as SQL.
func Deparse(stmt *pg_query.Node) (string, error) {
	return pg_query.Deparse(&pg_query.ParseResult{Stmts: []*pg_query.RawStmt{{Stmt: stmt}}})
}

// checkJunk refuses a word that is joined to the number just scanned. The grammar's own release of
// PostgreSQL reads $1a as $1 a, and names only the word's first letter otherwise.
func (s *scanner) checkJunk(previous, number token) error {
	what, start, junk := "numeric literal", number.start, isLetter(s.at(0))
	if previous.end() == start && previous.is("$") {
		what, start, junk = "parameter", previous.start, junk || strings.Contains(number.text, "_")
	}
	if !junk {
		return nil
	}
	s.skipWhile(isAlnum)
	return pgerr.New(pgerr.SyntaxError, `trailing junk after %s at or near "%s"`, what, s.sql[start:s.pos]).At(int32(start))
}

func errSyntax(t token) error {
	if t.kind == endOfText {
		return pgerr.New(pgerr.SyntaxError, "syntax error at end of input").At(int32(t.start))
	}
	return pgerr.New(pgerr.SyntaxError, `syntax error at or near "%s"`, t.text).At(int32(t.start))
}

// translate gives the grammar's error the SQLSTATE that pg_query_go drops, and a position in bytes.
func translate(err error, sql string) error {
	cause, ok := errors.AsType[*grammar.Error](err)
	if !ok { // protobuf refuses a tree for its depth alone
		return errTooDeep()
	}
	e := pgerr.New(codeOf(cause.Message), "%s", cause.Message)
	if cause.Message == "invalid Unicode escape" && cause.Filename == "scan.l" { // in E'...', not in U&'...'
		e.Code = pgerr.InvalidEscapeSequence
	}
	if cause.Cursorpos > 0 {
		e.Position = byteOffset(sql, cause.Cursorpos-1) + 1
	}
	return e
}

func byteOffset(s string, characters int) int {
	for offset := range s {
		if characters--; characters < 0 {
			return offset
		}
	}
	return len(s)
}

// errorCodes tells, by their words, the grammar's errors that are not syntax errors.
var errorCodes = []struct {
	words string
	code  pgerr.Code
}{
	{"at or near", pgerr.SyntaxError},
	{"invalid byte sequence", pgerr.CharacterNotInRepertoire},
	{"LIMIT #,#", pgerr.SyntaxError},
	{"implemented", pgerr.FeatureNotSupported},
	{"supported", pgerr.FeatureNotSupported},
	{"cannot include schema elements", pgerr.FeatureNotSupported},
	{"cannot be marked", pgerr.FeatureNotSupported},
	{"precision for type float", pgerr.InvalidParameterValue},
	{"column number must be", pgerr.InvalidParameterValue},
	{"unrecognized partitioning strategy", pgerr.InvalidParameterValue},
	{"frame start", pgerr.WindowingError},
	{"frame end", pgerr.WindowingError},
	{"role name", pgerr.ReservedName},
}

func codeOf(message string) pgerr.Code {
	for _, known := range errorCodes {
		if strings.Contains(message, known.words) {
			return known.code
		}
	}
	return pgerr.SyntaxError
}
