package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/planner/query"
)

var viewParameters = map[string]parameter{
	catalog.SecurityBarrier: boolean,
	catalog.SecurityInvoker: boolean,
	catalog.CheckOptionName: func(o catalog.Option) error {
		if option := catalog.CheckOption(strings.ToLower(o.Value)); option == catalog.CheckLocal || option == catalog.CheckCascaded {
			return nil
		}
		return pgerr.From(invalidValue("enum", o)).WithDetail(`Valid values are "local" and "cascaded".`)
	},
}

var checkOptions = map[pg_query.ViewCheckOption]catalog.CheckOption{
	pg_query.ViewCheckOption_LOCAL_CHECK_OPTION:    catalog.CheckLocal,
	pg_query.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CheckCascaded,
}

// viewOptions returns those of WITH, and the one that WITH CHECK OPTION stands for.
func viewOptions(stmt *pg_query.ViewStmt) ([]catalog.Option, error) {
	list := stmt.Options
	if option, given := checkOptions[stmt.WithCheckOption]; given {
		list = append(slices.Clip(list), pg_query.MakeSimpleDefElemNode(catalog.CheckOptionName, pg_query.MakeStrNode(string(option)), -1))
	}
	return setParameters(nil, list, viewParameters)
}

// checkCheckOption refuses a check option on a view, with that query, through which nothing can be written.
func checkCheckOption(view *catalog.Relation, source *query.Statement) error {
	if view.CheckOption() == catalog.NoCheckOption {
		return nil
	}
	if _, reason := query.AsUpdatable(source.Command.(*query.Select), source.Columns, true); reason != "" {
		return pgerr.New(pgerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", reason)
	}
	return nil
}

func (c *command) checkAlteredView(view *catalog.Relation) error {
	if view.CheckOption() == catalog.NoCheckOption {
		return nil
	}
	source, err := binder.ExamineView(c.Binder, view)
	if err != nil {
		return err
	}
	return checkCheckOption(view, source)
}
