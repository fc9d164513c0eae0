package ddl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// parameter checks the value of a storage parameter.
type parameter func(catalog.Option) error

// The storage parameters are PostgreSQL's. Those that autovacuum does not read are hints.
var (
	tableParameters = withVacuumParameters(map[string]parameter{
		"fillfactor":                      integer(10, 100),
		"toast_tuple_target":              integer(128, 8160),
		"parallel_workers":                integer(0, 1024),
		"user_catalog_table":              boolean,
		"autovacuum_analyze_threshold":    integer(0, math.MaxInt32),
		"autovacuum_analyze_scale_factor": fraction(0, 100),
		"oids":                            withoutOIDs,
	})
)

// withVacuumParameters adds the parameters that a table and its TOAST chunks each have.
func withVacuumParameters(parameters map[string]parameter) map[string]parameter {
	for name, p := range map[string]parameter{
		"autovacuum_enabled":                    boolean,
		"autovacuum_vacuum_threshold":           integer(0, math.MaxInt32),
		"autovacuum_vacuum_scale_factor":        fraction(0, 100),
		"autovacuum_vacuum_insert_threshold":    integer(-1, math.MaxInt32),
		"autovacuum_vacuum_insert_scale_factor": fraction(0, 100),
		"autovacuum_vacuum_cost_delay":          fraction(0, 100),
		"autovacuum_vacuum_cost_limit":          integer(1, 10_000),
		"autovacuum_freeze_min_age":             integer(0, 1e9),
		"autovacuum_freeze_max_age":             integer(1e5, 2e9),
		"autovacuum_freeze_table_age":           integer(0, 2e9),
		"autovacuum_multixact_freeze_min_age":   integer(0, 1e9),
		"autovacuum_multixact_freeze_max_age":   integer(1e4, 2e9),
		"autovacuum_multixact_freeze_table_age": integer(0, 2e9),
		"log_autovacuum_min_duration":           integer(-1, math.MaxInt32),
		"vacuum_index_cleanup":                  booleanOrAuto,
		"vacuum_truncate":                       boolean,
	} {
		parameters[name], parameters[catalog.ToastPrefix+name] = p, p
	}
	return parameters
}

func invalidValue(kind string, o catalog.Option) error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for %s option "%s": %s`, kind, o.Name, o.Value)
}

// parseBool reads a boolean as SQL does.
func parseBool(text string) (value, ok bool) { return catalog.Option{Value: text}.Bool() }

func boolean(o catalog.Option) error {
	if _, ok := parseBool(o.Value); !ok {
		return invalidValue("boolean", o)
	}
	return nil
}

func booleanOrAuto(o catalog.Option) error {
	if strings.EqualFold(o.Value, "auto") {
		return nil
	}
	return boolean(o)
}

func withoutOIDs(o catalog.Option) error {
	if with, _ := parseBool(o.Value); with {
		return pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported")
	}
	return boolean(o)
}

func integer(least, most float64) parameter  { return number("integer", 0, least, most) }
func fraction(least, most float64) parameter { return number("floating point", 6, least, most) }

func number(kind string, decimals int, least, most float64) parameter {
	return func(o catalog.Option) error {
		x, ok := o.Number()
		if !ok {
			return invalidValue(kind, o)
		}
		if decimals == 0 {
			x = math.RoundToEven(x)
		}
		if x < least || x > most {
			return pgerr.New(pgerr.InvalidParameterValue, `value %s out of bounds for option "%s"`, o.Value, o.Name).
				WithDetail(`Valid values are between "%.*f" and "%.*f".`, decimals, least, decimals, most)
		}
		return nil
	}
}

// optionOf reads name = value. A bare name is true.
func optionOf(element *pg_query.DefElem) catalog.Option {
	option := catalog.Option{Name: element.Defname, Value: "true"}
	if element.Defnamespace != "" {
		option.Name = element.Defnamespace + "." + option.Name
	}
	switch arg := element.Arg.GetNode().(type) {
	case *pg_query.Node_Integer:
		option.Value = strconv.Itoa(int(arg.Integer.Ival))
	case *pg_query.Node_Float:
		option.Value = arg.Float.Fval
	case *pg_query.Node_Boolean:
		option.Value = strconv.FormatBool(arg.Boolean.Boolval)
	case *pg_query.Node_String_:
		option.Value = arg.String_.Sval
	case *pg_query.Node_TypeName:
		option.Value = strings.Join(words(arg.TypeName.Names), ".")
	case *pg_query.Node_List:
		option.Value = strings.Join(words(arg.List.Items), ".")
	}
	return option
}

func optionNamed(name string) func(catalog.Option) bool {
	return func(o catalog.Option) bool { return o.Name == name }
}

// setParameters returns the options with those of a WITH or SET list in place.
func setParameters(options []catalog.Option, list []*pg_query.Node, known map[string]parameter) ([]catalog.Option, error) {
	options = slices.Clone(options)
	var given []catalog.Option
	for _, node := range list {
		element := node.GetDefElem()
		option := optionOf(element)
		check := known[option.Name]
		switch {
		case check == nil && element.Defnamespace != "" && element.Defnamespace+"." != catalog.ToastPrefix:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter namespace "%s"`, element.Defnamespace)
		case check == nil:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, element.Defname)
		case slices.ContainsFunc(given, optionNamed(option.Name)):
			return nil, pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" specified more than once`, element.Defname)
		}
		if err := check(catalog.Option{Name: element.Defname, Value: option.Value}); err != nil {
			return nil, err
		}
		options, given = slices.DeleteFunc(options, optionNamed(option.Name)), append(given, option)
	}
	return slices.DeleteFunc(append(options, given...), optionNamed("oids")), nil
}

// resetParameters returns the options without those of a RESET list.
func resetParameters(options []catalog.Option, list []*pg_query.Node) ([]catalog.Option, error) {
	options = slices.Clone(options)
	for _, node := range list {
		if node.GetDefElem().Arg != nil {
			return nil, pgerr.New(pgerr.SyntaxError, "RESET must not include values for parameters")
		}
		options = slices.DeleteFunc(options, optionNamed(optionOf(node.GetDefElem()).Name))
	}
	return options, nil
}
