package ddl

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

func undefinedLanguage(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, name)
}

// functionLanguage resolves the LANGUAGE of CREATE FUNCTION.
func functionLanguage(name string, standardBody bool) (catalog.Language, error) {
	switch {
	case name == "sql" || name == "" && standardBody:
		return catalog.SQL, nil
	case name == "":
		return 0, invalidFunction("no language specified")
	case name != "plpgsql" && name != "c" && name != "internal":
		return 0, undefinedLanguage(name)
	case standardBody:
		return 0, invalidFunction("inline SQL function body only valid for language SQL")
	case name == "plpgsql":
		return catalog.PLpgSQL, nil
	}
	return 0, pgerr.Unsupported("LANGUAGE %s", name)
}

// InlineCode returns the body of a DO, which is in PL/pgSQL.
func InlineCode(stmt *pg_query.DoStmt) (string, error) {
	given := map[string]*pg_query.String{}
	for _, node := range stmt.Args {
		option := node.GetDefElem()
		if given[option.Defname] != nil {
			return "", pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		given[option.Defname] = option.Arg.GetString_()
	}
	switch language := cmp.Or(given["language"].GetSval(), "plpgsql"); {
	case given["as"] == nil:
		return "", pgerr.New(pgerr.SyntaxError, "no inline code specified")
	case language == "sql" || language == "c" || language == "internal":
		return "", pgerr.New(pgerr.FeatureNotSupported, `language "%s" does not support inline code execution`, language)
	case language != "plpgsql":
		return "", undefinedLanguage(language)
	}
	return given["as"].Sval, nil
}
