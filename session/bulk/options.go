package bulk

import (
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

// Options is the format of a COPY, as ParseOptions checked it.
type Options struct {
	Binary, Freeze bool

	client                   Client
	csv                      bool
	encoding                 *charset.Charset // nil unless the text must be converted
	marker                   string           // of DEFAULT
	hasMarker                bool
	delimiter, quote, escape byte
	null                     string
	header, matchHeader      bool

	forceQuoteAll                       bool
	forceQuote, forceNotNull, forceNull []string
}

// Client is how text travels to and from the session's client.
type Client struct {
	Encoding *charset.Charset
	// ConvertsBinary reports whether the binary form of a type is in an encoding.
	ConvertsBinary func(*types.Type, *charset.Charset) (bool, error)
}

// ParseOptions checks the options of a statement. It refuses what COPY cannot do.
func ParseOptions(stmt *pg_query.CopyStmt, client Client) (Options, error) {
	if stmt.IsProgram {
		return Options{}, pgerr.Unsupported("COPY with PROGRAM")
	}
	p := optionParser{Options: Options{client: client, encoding: client.Encoding}, from: stmt.IsFrom, given: map[string]string{}}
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
	case "format", "encoding", "delimiter", "null", "quote", "escape", "default":
		return p.parseText(option, text)
	case "header":
		return p.parseHeader(option, text)
	case "freeze":
		var ok bool
		if p.Freeze, ok = booleanArgument(option.Arg); !ok {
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
	default:
		return pgerr.New(pgerr.SyntaxError, "option \"%s\" not recognized", name).At(option.Location)
	}
	return err
}

func (p *optionParser) parseText(option *pg_query.DefElem, text string) error {
	switch name := option.Defname; {
	case option.Arg == nil:
		return pgerr.New(pgerr.SyntaxError, "%s requires a parameter", name)
	case name == "encoding":
		return p.parseEncoding(option, text)
	case name != "format" || text == "text":
	case text == "csv":
		p.csv = true
	case text == "binary":
		p.Binary = true
	default:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY format \"%s\" not recognized", text).At(option.Location)
	}
	return nil
}

func (p *optionParser) parseEncoding(option *pg_query.DefElem, name string) error {
	encoding := charset.ByName(name)
	if encoding == nil {
		return pgerr.New(pgerr.InvalidParameterValue, `argument to option "encoding" must be a valid encoding name`).At(option.Location)
	}
	p.encoding = encoding
	return encoding.Check()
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
	p.marker, p.hasMarker = p.given["default"]
	const unsupported, invalid = pgerr.FeatureNotSupported, pgerr.InvalidParameterValue
	for _, rule := range []struct {
		broken  bool
		code    pgerr.Code
		message string
	}{
		{p.Binary && p.has("delimiter"), pgerr.SyntaxError, "cannot specify DELIMITER in BINARY mode"},
		{p.Binary && p.has("null"), pgerr.SyntaxError, "cannot specify NULL in BINARY mode"},
		{p.Binary && p.hasMarker, pgerr.SyntaxError, "cannot specify DEFAULT in BINARY mode"},
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{strings.ContainsAny(p.marker, "\r\n"), invalid, "COPY default representation cannot use newline or carriage return"},
		{!p.csv && strings.Contains(`\.abcdefghijklmnopqrstuvwxyz0123456789`, delimiter), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{p.Binary && p.header, unsupported, "cannot specify HEADER in BINARY mode"},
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
		{p.hasMarker && !p.from, unsupported, "COPY DEFAULT only available using COPY FROM"},
		{strings.Contains(p.marker, delimiter), unsupported, "COPY delimiter must not appear in the DEFAULT specification"},
		{p.csv && strings.Contains(p.marker, quote), unsupported, "CSV quote character must not appear in the DEFAULT specification"},
		{p.hasMarker && p.marker == null, unsupported, "NULL specification and DEFAULT specification cannot be the same"},
	} {
		if rule.broken {
			return pgerr.New(rule.code, "%s", rule.message)
		}
	}
	p.delimiter, p.quote, p.escape, p.null = delimiter[0], quote[0], escape[0], null
	if p.Binary || !p.encoding.Converts() {
		p.encoding = nil
	}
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
