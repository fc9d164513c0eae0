package trigger

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr/builtin/textsearch"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// vectorUpdater is tsvector_update_trigger and tsvector_update_trigger_column.
type vectorUpdater struct {
	*armed
	site textsearch.Site
}

func (u *vectorUpdater) Reads(column int) bool {
	return slices.Contains(u.Args, u.table.Columns[column].Name)
}

// column finds a column that an argument names, and checks its type.
func (u *vectorUpdater) column(name, role, typeName string, fits func(*types.Type) bool) (int, error) {
	i := u.table.FindColumn(name)
	if i < 0 {
		return 0, pgerr.New(pgerr.UndefinedColumn, `%scolumn "%s" does not exist`, role, name)
	} else if !fits(u.table.Columns[i].Type.Underlying()) {
		return 0, pgerr.New(pgerr.DatatypeMismatch, `column "%s" is not of %s type`, name, typeName)
	}
	return i, nil
}

func (u *vectorUpdater) Call(newRow, _, result []types.Value, _ *Transitions) (bool, error) {
	const name = "tsvector_update_trigger: "
	switch {
	case !u.ForEachRow:
		return false, errProtocol(name + "must be fired for row")
	case u.Timing != catalog.Before:
		return false, errProtocol(name + "must be fired BEFORE event")
	case u.event != catalog.OnInsert && u.event != catalog.OnUpdate:
		return false, errProtocol(name + "must be fired for INSERT or UPDATE")
	case len(u.Args) < 3:
		return false, errProtocol(name + "arguments must be tsvector_field, ts_config, text_field1, ...)")
	}
	target, err := u.column(u.Args[0], "tsvector ", "tsvector", func(t *types.Type) bool { return t == types.TSVector })
	if err != nil {
		return false, err
	}
	config, err := u.configuration(newRow)
	if err != nil {
		return false, err
	}
	u.site.Enter(u.table.statement.Env)
	analyzer, err := u.site.Analyzer(config)
	if err != nil {
		return false, err
	}
	due := u.event == catalog.OnInsert
	for _, source := range u.Args[2:] {
		i, err := u.column(source, "", "a character", func(t *types.Type) bool { return t.Category == types.CategoryString })
		if err == nil && !newRow[i].Null {
			err = analyzer.Add(newRow[i].Str, false)
		}
		if err != nil {
			u.site = textsearch.Site{} // which has half a document
			return false, err
		}
		due = due || slices.Contains(u.table.updated, i)
	}
	vector, err := analyzer.Finish()
	if copy(result, newRow); due {
		result[target] = types.StringValue(string(vector))
	}
	return true, err
}

func (u *vectorUpdater) configuration(row []types.Value) (types.OID, error) {
	name := u.Args[1]
	if u.Function == textsearch.UpdateTrigger {
		if !strings.Contains(name, ".") {
			return 0, pgerr.New(pgerr.InvalidParameterValue, `text search configuration name "%s" must be schema-qualified`, name)
		}
		return u.table.statement.Env.Style.Names.ObjectOID(types.Regconfig, name)
	}
	i, err := u.column(name, "configuration ", "regconfig", func(t *types.Type) bool { return t == types.Regconfig })
	if err == nil && row[i].Null {
		err = pgerr.New(pgerr.NullValueNotAllowed, `configuration column "%s" must not be null`, name)
	}
	return types.OID(row[i].Int), err
}
