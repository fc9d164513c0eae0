package apply

import (
	"testing"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/session/schemachange"
	"github.com/pgcalf/pgcalf/session/sysviews"
)

func TestAStepIsAboutItsOwnRelation(t *testing.T) {
	s := sysviews.Catalog().With(
		&catalog.Relation{OID: 20000, Schema: catalog.PublicSchemaOID, Name: "other", Kind: catalog.KindTable},
		&catalog.Relation{OID: 20010, Schema: catalog.PublicSchemaOID, Name: "other_key", Kind: catalog.KindIndex, Index: &catalog.Index{Table: 20000}})
	for sql, want := range map[string]schemachange.Kind{
		"CREATE TABLE public.t ()":                 schemachange.Create,
		"ALTER TABLE public.t ADD n int":           schemachange.Change,
		"DROP TABLE public.t":                      schemachange.Change,
		"INSERT INTO public.t DEFAULT VALUES":      schemachange.Rows,
		"DELETE FROM public.t":                     "",
		"DROP TABLE public.t CASCADE":              "",
		"DROP TABLE public.t, public.other":        "",
		"DROP INDEX public.other_key":              "",
		"DROP SCHEMA public":                       "",
		"ALTER TABLE public.other RENAME TO t":     "",
		"ALTER TABLE t ADD n int":                  "",
		"CREATE TABLE public.t AS SELECT 1":        "",
		"INSERT INTO public.other DEFAULT VALUES":  "",
		"GRANT ALL ON public.t TO PUBLIC":          "",
		"CREATE ROLE t SUPERUSER":                  "",
		"ALTER ROLE postgres RENAME TO somebody":   "",
		"ALTER FUNCTION public.t() SET SCHEMA own": "",
	} {
		parsed, err := parser.Parse(sql)
		if err != nil {
			t.Fatal(err)
		}
		for _, kind := range []schemachange.Kind{schemachange.Create, schemachange.Change, schemachange.Rows, "unknown"} {
			if got := fits(s, schemachange.Step{Kind: kind, Schema: "public", Name: "t"}, parsed[0].Node); got != (kind == want) {
				t.Errorf("%s as a step of kind %s: %t", sql, kind, got)
			}
		}
	}
}
