package parser

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
)

func mustParse(t *testing.T, sql string) []Statement {
	t.Helper()
	statements, err := Parse(sql)
	if err != nil {
		t.Fatalf("%.80s: %v", sql, err)
	}
	return statements
}

func TestStatementsKeepTheirText(t *testing.T) {
	statements := mustParse(t, " select ';' ;; select 2 ")
	if len(statements) != 2 || statements[0].Text != "select ';'" || statements[1].Text != "select 2" {
		t.Errorf("got %+v", statements)
	}
}

func TestErrorsHaveACodeAndAByteOffset(t *testing.T) {
	for _, c := range []struct {
		sql      string
		code     pgerr.Code
		position int
	}{
		{"select 'é' from from", pgerr.SyntaxError, 18},
		{"select (", pgerr.SyntaxError, 9},
		{"select 1\x00; drop table t", pgerr.CharacterNotInRepertoire, 0},
		{"select '\xff'", pgerr.CharacterNotInRepertoire, 0},
		{`select E'\xff'`, pgerr.CharacterNotInRepertoire, 0},
		{"select 1::float(99)", pgerr.InvalidParameterValue, 17},
		{"create table t (a text compression zlib with (level))", pgerr.SyntaxError, 52},
		{"create table t (a text compression zlib with (level '1') oops)", pgerr.SyntaxError, 58},
	} {
		if _, err := Parse(c.sql); !pgerr.Is(err, c.code) || pgerr.From(err).Position != c.position {
			t.Errorf("%q: got %#v, want %s at %d", c.sql, err, c.code, c.position)
		}
	}
}

func TestDepthIsBoundedBeforeTheGrammarRuns(t *testing.T) {
	for _, c := range [][4]string{
		{"select ", "(", "1", ")"},
		{"select ", "", "1", "+-1"},
		{"select ", "", "t.and", "+t.or"},
		{"select ", "", "1", " between 1 and 2 is true"},
		{"select ", "", "a", ` collate "C"`},
		{"select ", "", "a", " at time zone b"},
		{"select ", "", "1", "+case when a or b then 1 end"},
		{"select ", "", "1", "+f(1,2)"},
		{"select ", "", "1", "||E'\\','"},
		{"select ", "", "1", "||E''\n'\\','"},
		{"select ", "", "1", "||$a$,$$,$a$"},
		{"select ", "", "1", "+/*/*,*/,*/--,\n1"},
		{"select ", "(select ", "1", ")"},
		{"select ", "", "1,2", " union select 1,2"},
		{"select ", "", "1", " case union select 1 end, 1"},
		{"select from ", "", "t", " join t on a and b"},
	} {
		nest := func(n int) string { return c[0] + strings.Repeat(c[1], n) + c[2] + strings.Repeat(c[3], n) }
		mustParse(t, nest(100))
		if err := checkDepth(nest(maxDepth + 1)); !pgerr.Is(err, pgerr.StatementTooComplex) {
			t.Errorf("%q: got %v", nest(2), err)
		}
	}
}

func TestFlatListsAreUnlimited(t *testing.T) {
	for _, c := range [][3]string{
		{"select 1 in (0", ",-1", ")"},
		{"values (1)", ",(1+1)", ""},
		{"select true", " or a between 1 and 2 and not b", ""},
		{"select case", " when a = 1 then -1", " end"},
		{"", "select 1 union select -1;", ""},
	} {
		if err := checkDepth(c[0] + strings.Repeat(c[1], 2*maxDepth) + c[2]); err != nil {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func compressionOf(column *pg_query.ColumnDef) string {
	text := column.GetCompression()
	for _, option := range column.GetFdwoptions() {
		text += fmt.Sprintf(" %s=%s", option.GetDefElem().Defname, option.GetDefElem().Arg.GetString_().Sval)
	}
	return text
}

func TestCompressionSyntax(t *testing.T) {
	statements := mustParse(t, `create table t (a text compression zlib WITH (Level '4', mode = fast) not null, b text compression lz4);
		alter table t add c numeric(1, 2), alter a set compression zstd with (level 9);
		create access method m type compression handler h`)
	columns := statements[0].Node.GetCreateStmt().TableElts
	got := []string{
		compressionOf(columns[0].GetColumnDef()), compressionOf(columns[1].GetColumnDef()),
		compressionOf(statements[1].Node.GetAlterTableStmt().Cmds[1].GetAlterTableCmd().Def.GetColumnDef()),
		statements[2].Node.GetCreateAmStmt().Amtype,
	}
	if want := []string{"zlib level=4 mode=fast", "lz4", "zstd level=9", CompressionMethod}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseExprTakesOneExpression(t *testing.T) {
	if node, err := ParseExpr("a + 1 -- note"); err != nil || node.GetAExpr() == nil {
		t.Errorf("got %v, %v", node, err)
	}
	if _, err := ParseExpr("1), (2"); !pgerr.Is(err, pgerr.SyntaxError) {
		t.Errorf("got %v", err)
	}
}

func TestShape(t *testing.T) {
	var shape Shape
	shape.Scan(`select t1.a+-5, b - 6, -7::text, 'it''s', x'1f', $1, 1e3, 2.50, 3000000000, "8" /* 9 */`)
	key := strings.NewReplacer("\x00\x01", "I", "\x00\x02", "L", "\x00\x03", "N", "\x00\x04", "S").Replace(string(shape.Key))
	if want := `select t1.a+I, b - I, -I::text, S, x'1f', $1, 1e3, N, L, "8" /* 9 */`; key != want {
		t.Errorf("got key %s, want %s", key, want)
	}
	if got, want := shape.Literals[0], (Literal{Int4Literal, 12, "-5", -5}); got != want || shape.Literals[3].Text != "it's" {
		t.Errorf("got %+v", shape.Literals)
	}
	if n := testing.AllocsPerRun(10, func() { shape.Scan("select a from t where b = -1 and c = 'x'") }); n > 0 {
		t.Errorf("a reused shape allocates %v times", n)
	}
}

// The depth bound is sound only if we see no token that PostgreSQL's lexer takes for part of a
// string or a comment, and miss none of its own.
func FuzzScannerAgreesWithPostgreSQL(f *testing.F) {
	f.Add("select a+-1, 'x'\n'y', e'\\'', $q$,$q$ /* ( /* , */ */ -- )\n from \"t,\" where b @-- c\n (1.5e+3)")
	f.Add("create table t (a text compression zlib with (level '4'))")
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := Parse(sql); pgerr.Is(err, pgerr.CharacterNotInRepertoire) {
			return
		}
		new(Shape).Scan(sql)
		scanned, err := pg_query.Scan(sql)
		if err != nil {
			return
		}
		var ours, theirs []int
		for _, token := range scanned.Tokens {
			if token.Token < 128 && strings.ContainsRune("(),;[]", rune(token.Token)) {
				theirs = append(theirs, int(token.Start))
			}
		}
		s := scanner{sql: sql}
		for token := s.next(); token.kind != endOfText; token = s.next() {
			if token.kind == punctuation && strings.Contains("(),;[]", token.text) {
				ours = append(ours, token.start)
			}
		}
		if !slices.Equal(ours, theirs) {
			t.Errorf("%q: we find punctuation at %v, PostgreSQL at %v", sql, ours, theirs)
		}
	})
}

func TestTooManyTokensAreRefusedBeforeParsing(t *testing.T) {
	if _, err := Parse("select 1 in (" + strings.Repeat("1,", maxTokens/2) + "1)"); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("got %v, want SQLSTATE 54000", err)
	}
}
