package syntax

import (
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// builtins is a Catalog in which every relation has a text column of every name.
type builtins struct{}

func (builtins) Type(name *pg.TypeName) (expr.Typed, error) {
	if t := types.ByName(name.Names[len(name.Names)-1].GetString_().Sval); t != nil {
		return expr.Of(t), nil
	}
	return expr.Typed{}, pgerr.New(pgerr.UndefinedObject, "no such type").At(name.Location)
}

func (builtins) ColumnType([]string, string) (expr.Typed, error) { return expr.Of(types.Text), nil }
func (builtins) RowType([]string) (expr.Typed, *types.RecordShape, error) {
	return expr.Of(types.Record), nil, nil
}
func (builtins) Collation(t *types.Type, _ []string) (types.Collation, error) {
	return t.Collation(), nil
}

func parse(body string) (*Program, error) {
	params := []*Variable{{Name: "n", Type: expr.Of(types.Int4)}, {Name: "r", Type: expr.Of(types.Record)}}
	return Parse(body, &Header{Name: "f", Params: params, ReturnsSet: true, Catalog: builtins{}, Validate: true})
}

var bodies = []string{
	`#variable_conflict use_column <<b>> DECLARE a CONSTANT text COLLATE "C" NOT NULL := 'x'; c t.c%TYPE; d t%ROWTYPE; e ALIAS FOR $1; BEGIN END b;`,
	`BEGIN n := 1; r.a[1].b[2:3] = n; SELECT 1, 2 INTO STRICT n, f.r.a FROM t; PERFORM 1; EXECUTE 'x' INTO r USING 1, 2; END`,
	`BEGIN <<l>> FOR i IN REVERSE 1..2 BY 3 LOOP WHILE true LOOP EXIT l WHEN i > 1; CONTINUE; END LOOP; END LOOP l; FOREACH n SLICE 1 IN ARRAY x LOOP END LOOP; END`,
	`BEGIN IF a THEN NULL; ELSIF b THEN ELSE END IF; CASE n WHEN 1, 2 THEN RETURN; ELSE RETURN NEXT 1; END CASE; RETURN QUERY EXECUTE 'x' USING n; END`,
	`DECLARE c NO SCROLL CURSOR (a int) IS SELECT a; u refcursor; BEGIN OPEN c(a := 1); OPEN u FOR SELECT 1; FETCH ABSOLUTE 1 FROM c INTO n; MOVE u; CLOSE u; FOR x IN c(1) LOOP END LOOP; END`,
	`BEGIN RAISE NOTICE '%%%', n USING HINT = 'h'; ASSERT true, 'm'; COMMIT AND CHAIN; CALL p(); EXCEPTION WHEN SQLSTATE '22012' OR others THEN GET STACKED DIAGNOSTICS n = MESSAGE_TEXT; END`,
	`BEGIN FOR r IN SELECT 1 LOOP CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT 1; END; END LOOP; FOR n, n IN EXECUTE 'x' LOOP END LOOP; END`,
}

func checkOutcome(t *testing.T, body string) {
	program, err := parse(body)
	if err == nil && program.Body == nil {
		t.Errorf("%q has no block", body)
	} else if err != nil && (pgerr.From(err).Code == pgerr.InternalError || pgerr.From(err).Position > len(body)+1) {
		t.Errorf("%q: %v at %d", body, err, pgerr.From(err).Position)
	}
}

func TestBodiesParseAndTheirBeginningsFailCleanly(t *testing.T) {
	for _, body := range bodies {
		if _, err := parse(body); err != nil {
			t.Errorf("%s: %v", body, err)
		}
		for end := range len(body) {
			checkOutcome(t, body[:end])
		}
	}
}

func TestErrorsPointIntoTheBody(t *testing.T) {
	for _, marked := range []string{
		"BEGIN n := 1 + ^^FROM t; END", "BEGIN r.a[1] := 1 ^^2; END", "BEGIN PERFORM 1 ^^1; END", "BEGIN SELECT 1 INTO n FROM ^^1; END",
		"DECLARE a ^^nonsense; BEGIN END", "BEGIN ^^m := 1; END", "BEGIN END ^^x",
	} {
		_, err := parse(strings.Replace(marked, "^^", "", 1))
		if want := strings.Index(marked, "^^") + 1; err == nil || pgerr.From(err).Position != want {
			t.Errorf("%s: got %#v, want position %d", marked, err, want)
		}
	}
}

func TestDepthIsBounded(t *testing.T) {
	for _, opening := range []string{"BEGIN ", "LOOP ", "IF true THEN ", "BEGIN EXCEPTION WHEN others THEN "} {
		if _, err := parse("BEGIN " + strings.Repeat(opening, 10*maxDepth)); !pgerr.Is(err, pgerr.StatementTooComplex) {
			t.Errorf("%s: got %v", opening, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, body := range bodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if types.ValidateText(body) == nil {
			checkOutcome(t, body)
		}
	})
}
