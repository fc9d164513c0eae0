package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
)

// vacuumHints are the options of VACUUM that tune work which pgcalf does not have to do.
var vacuumHints = map[string]parameter{
	"freeze": boolean, "disable_page_skipping": boolean, "truncate": boolean, "skip_database_stats": boolean,
	"parallel": integer(0, 1024),
}

// fixedOptions are the options of VACUUM that are built for one value only, with that value.
var fixedOptions = map[string]bool{
	"full": false, "verbose": false, "skip_locked": false, "only_database_stats": false,
	"index_cleanup": true, "process_main": true, "process_toast": true,
}

// maintenance is what VACUUM or ANALYZE does to each table.
type maintenance struct {
	tag             string
	vacuum, analyze bool
}

func (c *command) vacuum(stmt *pg_query.VacuumStmt) (tag string, err error) {
	m := maintenance{tag: "ANALYZE", analyze: true}
	if stmt.IsVacuumcmd {
		m = maintenance{tag: "VACUUM", vacuum: true}
	}
	for _, node := range stmt.Options {
		if err := m.setOption(node.GetDefElem()); err != nil {
			return "", err
		}
	}
	if m.vacuum && c.InBlock {
		return "", pgerr.New(pgerr.ActiveSQLTransaction, "VACUUM cannot run inside a transaction block")
	}
	for _, node := range stmt.Rels {
		if err := c.maintainNamed(m, node.GetVacuumRelation()); err != nil {
			return "", err
		}
	}
	if len(stmt.Rels) == 0 {
		return m.tag, c.maintainAll(m)
	}
	return m.tag, nil
}

func (m *maintenance) setOption(element *pg_query.DefElem) error {
	option := optionOf(element)
	value, isBool := parseBool(option.Value)
	built, fixed := fixedOptions[option.Name]
	switch hint := vacuumHints[option.Name]; {
	case option.Name == "buffer_usage_limit":
		return pgerr.Unsupported("%s with BUFFER_USAGE_LIMIT", m.tag)
	case !m.vacuum && option.Name != "verbose" && option.Name != "skip_locked", hint == nil && !fixed && option.Name != "analyze":
		return pgerr.New(pgerr.SyntaxError, `unrecognized %s option "%s"`, m.tag, option.Name).At(element.Location)
	case hint != nil:
		return hint(option)
	case option.Name == "index_cleanup" && strings.EqualFold(option.Value, "auto"):
	case !isBool:
		return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Name)
	case !fixed:
		m.analyze = value
	case value != built:
		return pgerr.Unsupported("%s (%s %t)", m.tag, strings.ToUpper(option.Name), value)
	}
	return nil
}

func (c *command) maintainNamed(m maintenance, target *pg_query.VacuumRelation) error {
	if len(target.VaCols) > 0 && !m.analyze {
		return pgerr.New(pgerr.FeatureNotSupported, "ANALYZE option must be specified when a column list is provided")
	}
	table, err := c.openRelation(target.Relation, storage.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	if table.Kind != catalog.KindTable {
		c.Notice(pgerr.New(pgerr.Warning, `skipping "%s" --- cannot %s non-tables or special system tables`, table.Name, strings.ToLower(m.tag)))
		return nil
	}
	columns := words(target.VaCols)
	for i, name := range columns {
		if table.FindColumn(name) < 0 {
			return undefinedColumn(table, name)
		}
		if slices.Contains(columns[:i], name) {
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" appears more than once`, name, table.Name)
		}
	}
	return c.maintain(m, table)
}

func (c *command) maintainAll(m maintenance) error {
	for listed := range catalog.All[*catalog.Relation](c.snapshot()) {
		if listed.Kind != catalog.KindTable {
			continue
		}
		table, err := catalog.LockFound(c.editor, storage.ShareUpdateExclusive, func(s *catalog.Snapshot) *catalog.Relation { return s.Relation(listed.OID) })
		if table != nil {
			err = c.maintain(m, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *command) maintain(m maintenance, table *catalog.Relation) error {
	if err := c.Env.Interrupted(); err != nil || table.Computed {
		return err
	}
	if m.vacuum {
		if err := access.Vacuum(c.access(), table); err != nil {
			return err
		}
	}
	if m.analyze {
		c.Stats.Analyze(table)
	}
	return nil
}
