package bulk

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
)

// Options is the format of a COPY, as ParseOptions checked it.
type Options struct {
	csv                      bool
	delimiter, quote, escape byte
	null                     string
	header, matchHeader      bool

	forceQuoteAll                       bool
	forceQuote, forceNotNull, forceNull []string
}

// ParseOptions checks the options of a statement. It refuses what COPY cannot do.
func ParseOptions(stmt *pg_query.CopyStmt) (Options, error) {
	switch {
	case stmt.IsProgram:
		return Options{}, pgerr.Unsupported("COPY with PROGRAM")
	case stmt.Filename != "":
		return Options{}, pgerr.Unsupported("COPY with a file on the server").
			WithHint(`Use STDIN or STDOUT, as psql's \copy does.`)
	case stmt.WhereClause != nil:
		return Options{}, pgerr.Unsupported("COPY FROM with WHERE")
	}
	p := optionParser{from: stmt.IsFrom, given: map[string]string{}}
	for _, node := range stmt.Options {
		if err := p.parse(node.GetDefElem()); err != nil {
			return Options{}, err
		}
	}
	if err := p.finish(); err != nil {
		return Options{}, err
	}
	return p.Options, nil
}

type optionParser struct {
	Options
	from  bool
	given map[string]string // each option's argument, as text
}

func (p *optionParser) has(name string) bool {
	_, ok := p.given[name]
	return ok
}

func (p *optionParser) get(name, fallback string) string {
	if p.has(name) {
		return p.given[name]
	}
	return fallback
}

func (p *optionParser) parse(option *pg_query.DefElem) (err error) {
	name, text := option.Defname, argumentText(option.Arg)
	if p.has(name) {
		return pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
	}
	p.given[name] = text
	switch name {
	case "format", "encoding", "delimiter", "null", "quote", "escape":
		return p.parseText(option, text)
	case "header":
		return p.parseHeader(option, text)
	case "freeze": // a hint: rows never need freezing
		if _, ok := booleanArgument(option.Arg); !ok {
			return pgerr.New(pgerr.SyntaxError, "freeze requires a Boolean value")
		}
	case "force_quote":
		if p.forceQuoteAll = option.Arg.GetAStar() != nil; !p.forceQuoteAll {
			p.forceQuote, err = columnsArgument(option)
		}
	case "force_not_null":
		p.forceNotNull, err = columnsArgument(option)
	case "force_null":
		p.forceNull, err = columnsArgument(option)
	case "default":
		return pgerr.Unsupported("the DEFAULT option of COPY").At(option.Location)
	default:
		return pgerr.New(pgerr.SyntaxError, "option \"%s\" not recognized", name).At(option.Location)
	}
	return err
}

func (p *optionParser) parseText(option *pg_query.DefElem, text string) error {
	switch name := option.Defname; {
	case option.Arg == nil:
		return pgerr.New(pgerr.SyntaxError, "%s requires a parameter", name)
	case name == "encoding" && !slices.Contains([]string{"utf8", "utf-8", "utf_8", "unicode"}, strings.ToLower(text)):
		return pgerr.Unsupported("COPY with encoding \"%s\"", text).WithHint("Convert the data to UTF8.").At(option.Location)
	case name != "format" || text == "text":
	case text == "csv":
		p.csv = true
	case text == "binary":
		return pgerr.Unsupported("COPY in binary format")
	default:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY format \"%s\" not recognized", text).At(option.Location)
	}
	return nil
}

func (p *optionParser) parseHeader(option *pg_query.DefElem, text string) error {
	var ok bool
	switch p.header, ok = booleanArgument(option.Arg); {
	case ok:
	case !strings.EqualFold(text, "match"):
		return pgerr.New(pgerr.SyntaxError, `header requires a Boolean value or "match"`)
	case !p.from:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot use \"%s\" with HEADER in COPY TO", text)
	default:
		p.header, p.matchHeader = true, true
	}
	return nil
}

// finish supplies the defaults and checks that the options fit together.
func (p *optionParser) finish() error {
	delimiter, null := p.get("delimiter", "\t"), p.get("null", `\N`)
	if p.csv {
		delimiter, null = p.get("delimiter", ","), p.get("null", "")
	}
	quote := p.get("quote", `"`)
	escape := p.get("escape", quote)
	const unsupported, invalid = pgerr.FeatureNotSupported, pgerr.InvalidParameterValue
	for _, rule := range []struct {
		broken  bool
		code    pgerr.Code
		message string
	}{
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{!p.csv && strings.Contains(`\.abcdefghijklmnopqrstuvwxyz0123456789`, delimiter), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{!p.csv && p.has("quote"), unsupported, "COPY quote available only in CSV mode"},
		{len(quote) != 1, unsupported, "COPY quote must be a single one-byte character"},
		{p.csv && delimiter == quote, invalid, "COPY delimiter and quote must be different"},
		{!p.csv && p.has("escape"), unsupported, "COPY escape available only in CSV mode"},
		{len(escape) != 1, unsupported, "COPY escape must be a single one-byte character"},
		{!p.csv && p.has("force_quote"), unsupported, "COPY force quote available only in CSV mode"},
		{p.from && p.has("force_quote"), unsupported, "COPY force quote only available using COPY TO"},
		{!p.csv && p.has("force_not_null"), unsupported, "COPY force not null available only in CSV mode"},
		{!p.from && p.has("force_not_null"), unsupported, "COPY force not null only available using COPY FROM"},
		{!p.csv && p.has("force_null"), unsupported, "COPY force null available only in CSV mode"},
		{!p.from && p.has("force_null"), unsupported, "COPY force null only available using COPY FROM"},
		{strings.Contains(null, delimiter), unsupported, "COPY delimiter must not appear in the NULL specification"},
		{p.csv && strings.Contains(null, quote), unsupported, "CSV quote character must not appear in the NULL specification"},
	} {
		if rule.broken {
			return pgerr.New(rule.code, "%s", rule.message)
		}
	}
	p.delimiter, p.quote, p.escape, p.null = delimiter[0], quote[0], escape[0], null
	return nil
}

func argumentText(arg *pg_query.Node) string {
	switch arg := arg.GetNode().(type) {
	case *pg_query.Node_String_:
		return arg.String_.Sval
	case *pg_query.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *pg_query.Node_Float:
		return arg.Float.Fval
	case *pg_query.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *pg_query.Node_AStar:
		return "*"
	case *pg_query.Node_List:
		return strings.Join(names(arg.List.Items), ".")
	}
	return ""
}

func booleanArgument(arg *pg_query.Node) (value, ok bool) {
	if number := arg.GetInteger(); number != nil {
		return number.Ival == 1, number.Ival == 0 || number.Ival == 1
	}
	text := strings.ToLower(argumentText(arg))
	value = arg == nil || text == "true" || text == "on"
	return value, value || text == "false" || text == "off"
}

func columnsArgument(option *pg_query.DefElem) ([]string, error) {
	if list := option.Arg.GetList(); list != nil {
		return names(list.Items), nil
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, "argument to option \"%s\" must be a list of column names", option.Defname).
		At(option.Location)
}

func names(nodes []*pg_query.Node) []string {
	list := make([]string, len(nodes))
	for i, node := range nodes {
		list[i] = node.GetString_().GetSval()
	}
	return list
}

// Columns resolves a statement's column list to places in table.Columns. No list means all.
func Columns(table *catalog.Relation, list []*pg_query.Node) ([]int, error) {
	var columns []int
	for i, column := range table.Columns {
		if len(list) == 0 && !column.Dropped {
			columns = append(columns, i)
		}
	}
	for _, name := range names(list) {
		column := table.FindColumn(name)
		if column < 0 {
			return nil, errNoColumn(table, name)
		}
		if slices.Contains(columns, column) {
			return nil, errColumnTwice(name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// forced marks the copied columns that a FORCE option lists. The table is nil for a query.
func forced(option string, listed, copied []string, table *catalog.Relation) ([]bool, error) {
	marks := make([]bool, len(copied))
	for _, name := range listed {
		switch i := slices.Index(copied, name); {
		case i < 0 && table != nil && table.FindColumn(name) >= 0:
			return nil, pgerr.New(pgerr.InvalidColumnReference, "%s column \"%s\" not referenced by COPY", option, name)
		case i < 0:
			return nil, errNoColumn(table, name)
		case marks[i]:
			return nil, errColumnTwice(name)
		default:
			marks[i] = true
		}
	}
	return marks, nil
}

func errNoColumn(table *catalog.Relation, name string) error {
	if table == nil {
		return pgerr.New(pgerr.UndefinedColumn, "column \"%s\" does not exist", name)
	}
	return pgerr.New(pgerr.UndefinedColumn, "column \"%s\" of relation \"%s\" does not exist", name, table.Name)
}

func errColumnTwice(name string) error {
	return pgerr.New(pgerr.DuplicateColumn, "column \"%s\" specified more than once", name)
}
