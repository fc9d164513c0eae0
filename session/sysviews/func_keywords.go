package sysviews

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/types"
)

func keywordFuncs() expr.Family {
	f := expr.SetOf(1686, "pg_get_keywords", func(*expr.Call) expr.RowSource { return new(keywordRows) }, types.Record).With(expr.Stable)
	f.Columns = keywordColumns()
	return expr.Family{Funcs: []*expr.Func{f}}
}

func keywordColumns() []expr.ResultColumn {
	return []expr.ResultColumn{
		{Name: "word", Type: types.Text}, {Name: "catcode", Type: types.Char}, {Name: "barelabel", Type: types.Bool},
		{Name: "catdesc", Type: types.Text}, {Name: "baredesc", Type: types.Text},
	}
}

type keywordRows struct{ rest []parser.Keyword }

func (r *keywordRows) Start(*expr.Env, []types.Value) (err error) {
	r.rest, err = parser.Keywords()
	return err
}

func (r *keywordRows) Next(_ *expr.Env, limit int, out []*types.Vector) (int, error) {
	for i, column := range keywordColumns() {
		out[i].Reset(column.Type.Kind, 0)
	}
	n := min(limit, len(r.rest))
	for _, keyword := range r.rest[:n] {
		code, category := keywordCategory(keyword.Kind)
		label := "requires AS"
		if keyword.BareLabel {
			label = "can be bare label"
		}
		for i, value := range []types.Value{{Str: keyword.Word}, types.CharValue(code), types.BoolValue(keyword.BareLabel), {Str: category}, {Str: label}} {
			out[i].AppendValue(value)
		}
	}
	r.rest = r.rest[n:]
	return n, nil
}

func keywordCategory(kind pg_query.KeywordKind) (code byte, description string) {
	switch kind {
	case pg_query.KeywordKind_UNRESERVED_KEYWORD:
		return 'U', "unreserved"
	case pg_query.KeywordKind_COL_NAME_KEYWORD:
		return 'C', "unreserved (cannot be function or type name)"
	case pg_query.KeywordKind_TYPE_FUNC_NAME_KEYWORD:
		return 'T', "reserved (can be function or type name)"
	}
	return 'R', "reserved"
}
