package ddl

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
)

// maxVacuumWorkers is the most that the PARALLEL option may ask for.
const maxVacuumWorkers = 1024

// vacuumOptions are what a VACUUM or ANALYZE statement asks for.
type vacuumOptions struct {
	tag                       string
	vacuum, analyze, full     bool
	verbose, skipLocked       bool
	processMain, processToast bool
	disablePageSkipping       bool
	indexCleanup              *bool // nil leaves it to the table
	parallel                  *int  // nil leaves it to the settings

	// These have nothing to steer: no row is ever frozen, an emptied block costs nothing wherever
	// it is, and vacuum pushes no block out of the cache.
	freeze, truncate, skipDatabaseStats, onlyDatabaseStats, limitsBuffers bool
}

func readVacuumOptions(stmt *pg_query.VacuumStmt) (*vacuumOptions, error) {
	o := &vacuumOptions{tag: "ANALYZE", vacuum: stmt.IsVacuumcmd, analyze: !stmt.IsVacuumcmd, processMain: true, processToast: true}
	if o.vacuum {
		o.tag = "VACUUM"
	}
	for _, node := range stmt.Options {
		if err := o.set(node.GetDefElem()); err != nil {
			return nil, err
		}
	}
	return o, o.check(stmt.Rels)
}

func (o *vacuumOptions) set(element *pg_query.DefElem) (err error) {
	name := element.Defname
	flag := map[string]*bool{
		"verbose": &o.verbose, "skip_locked": &o.skipLocked, "analyze": &o.analyze, "freeze": &o.freeze, "full": &o.full,
		"disable_page_skipping": &o.disablePageSkipping, "process_main": &o.processMain, "process_toast": &o.processToast,
		"truncate": &o.truncate, "skip_database_stats": &o.skipDatabaseStats, "only_database_stats": &o.onlyDatabaseStats,
	}[name]
	switch {
	case name == "buffer_usage_limit":
		o.limitsBuffers, err = true, checkBufferUsageLimit(element)
	case o.vacuum && name == "parallel":
		o.parallel, err = parallelOption(element)
	case o.vacuum && name == "index_cleanup":
		if o.indexCleanup = nil; element.Arg != nil && !strings.EqualFold(optionOf(element).Value, "auto") {
			o.indexCleanup = new(bool)
			*o.indexCleanup, err = booleanOption(element)
		}
	case flag != nil && (o.vacuum || name == "verbose" || name == "skip_locked"):
		*flag, err = booleanOption(element)
	default:
		err = pgerr.New(pgerr.SyntaxError, `unrecognized %s option "%s"`, o.tag, name).At(element.Location)
	}
	return err
}

// booleanOption reads the option of a statement, which has fewer spellings than a value of SQL.
func booleanOption(element *pg_query.DefElem) (bool, error) {
	value := strings.ToLower(optionOf(element).Value)
	switch isNumber := element.Arg.GetInteger() != nil; {
	case value == "true" || value == "on" || isNumber && value == "1":
		return true, nil
	case value == "false" || value == "off" || isNumber && value == "0":
		return false, nil
	}
	return false, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", element.Defname)
}

func parallelOption(element *pg_query.DefElem) (*int, error) {
	switch n := element.Arg.GetInteger(); {
	case element.Arg == nil:
		return nil, pgerr.New(pgerr.SyntaxError, "parallel option requires a value between 0 and %d", maxVacuumWorkers).At(element.Location)
	case n == nil:
		return nil, pgerr.New(pgerr.SyntaxError, "parallel requires an integer value")
	case n.Ival < 0 || n.Ival > maxVacuumWorkers:
		return nil, pgerr.New(pgerr.SyntaxError, "parallel workers for vacuum must be between 0 and %d", maxVacuumWorkers).At(element.Location)
	default:
		return new(int(n.Ival)), nil
	}
}

func checkBufferUsageLimit(element *pg_query.DefElem) error {
	const least = 128
	if element.Arg == nil {
		return pgerr.New(pgerr.SyntaxError, "buffer_usage_limit requires a parameter")
	}
	if size, ok := settings.ParseKilobytes(optionOf(element).Value); !ok || size != 0 && size < least || size > settings.MaxBufferUsageLimit {
		return pgerr.New(pgerr.InvalidParameterValue, "BUFFER_USAGE_LIMIT option must be 0 or between %d kB and %d kB", least, settings.MaxBufferUsageLimit)
	}
	return nil
}

// check refuses options that do not go together.
func (o *vacuumOptions) check(tables []*pg_query.Node) error {
	listsColumns := false
	for _, node := range tables {
		listsColumns = listsColumns || len(node.GetVacuumRelation().VaCols) > 0
	}
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{o.full && o.parallel != nil && *o.parallel > 0, "VACUUM FULL cannot be performed in parallel"},
		{o.full && o.limitsBuffers && !o.analyze, "BUFFER_USAGE_LIMIT cannot be specified for VACUUM FULL"},
		{listsColumns && !o.analyze, "ANALYZE option must be specified when a column list is provided"},
		{o.full && o.disablePageSkipping, "VACUUM option DISABLE_PAGE_SKIPPING cannot be used with FULL"},
		{o.full && !o.processToast, "PROCESS_TOAST required with VACUUM FULL"},
		{o.onlyDatabaseStats && len(tables) > 0, "ONLY_DATABASE_STATS cannot be specified with a list of tables"},
		{
			o.onlyDatabaseStats && (o.analyze || o.full || o.freeze || o.skipLocked || o.disablePageSkipping || o.skipDatabaseStats),
			"ONLY_DATABASE_STATS cannot be specified with other VACUUM options",
		},
	} {
		if rule.broken {
			return pgerr.New(pgerr.FeatureNotSupported, "%s", rule.message)
		}
	}
	return nil
}
