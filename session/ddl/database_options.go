package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/charset"
	"github.com/pgcalf/pgcalf/types/collation"
)

var (
	alterDatabaseOptions   = []string{"is_template", "allow_connections", "connection_limit", "tablespace"}
	unbuiltDatabaseOptions = []string{"icu_rules", "collation_version", "oid", "location"}
	createDatabaseOptions  = slices.Concat(alterDatabaseOptions, unbuiltDatabaseOptions,
		[]string{"owner", "template", "encoding", "locale", "lc_collate", "lc_ctype", "locale_provider", "icu_locale", "strategy"})
)

// namedOptions are those of a statement about a database or a collation, by name. One given as DEFAULT has no Arg.
type namedOptions map[string]*pg_query.DefElem

func readDatabaseOptions(list []*pg_query.Node, known []string) (namedOptions, error) {
	options := namedOptions{}
	for _, node := range list {
		switch option := node.GetDefElem(); {
		case !slices.Contains(known, option.Defname):
			return nil, pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, option.Defname).At(option.Location)
		case options[option.Defname] != nil:
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		default:
			options[option.Defname] = option
		}
	}
	return options, nil
}

func (o namedOptions) text(name, byDefault string) string {
	if o[name].GetArg() == nil {
		return byDefault
	}
	return optionOf(o[name]).Value
}

// setAccess applies the options that can be altered later.
func (o namedOptions) setAccess(d *catalog.Database) error {
	err := cmp.Or(o.setFlag("is_template", "false", &d.IsTemplate), o.setFlag("allow_connections", "true", &d.AllowConnections))
	switch limit := o["connection_limit"]; {
	case err != nil || limit == nil:
		return err
	case limit.Arg == nil:
		d.ConnectionLimit = catalog.NoConnectionLimit
	case limit.Arg.GetInteger() == nil:
		return pgerr.New(pgerr.SyntaxError, "connection_limit requires an integer value")
	default:
		if d.ConnectionLimit = limit.Arg.GetInteger().Ival; d.ConnectionLimit < catalog.NoConnectionLimit {
			return pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %d", d.ConnectionLimit)
		}
	}
	return nil
}

func (o namedOptions) setFlag(name, byDefault string, flag *bool) error {
	if o[name] == nil {
		return nil
	}
	spellings := []string{"false", "true", "off", "on"}
	if o[name].Arg.GetInteger() != nil {
		spellings = []string{"0", "1"}
	}
	i := slices.Index(spellings, strings.ToLower(o.text(name, byDefault)))
	if i < 0 {
		return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", name)
	}
	*flag = i%2 == 1
	return nil
}

// checkCreation checks the options that leave no choice here. Either strategy shares the template's blocks.
func (o namedOptions) checkCreation() error {
	for _, name := range unbuiltDatabaseOptions {
		if o[name].GetArg() != nil {
			return pgerr.Unsupported("CREATE DATABASE with %s", strings.ToUpper(name))
		}
	}
	if strategy := o.text("strategy", "wal_log"); !strings.EqualFold(strategy, "wal_log") && !strings.EqualFold(strategy, "file_copy") {
		return pgerr.New(pgerr.InvalidParameterValue, `invalid create database strategy "%s"`, strategy).
			WithHint(`Valid strategies are "wal_log" and "file_copy".`)
	}
	return o.checkEncoding()
}

func (o namedOptions) checkEncoding() error {
	given, form := o.text("encoding", "UTF8"), "name"
	encoding := charset.ByName(given)
	if number, err := strconv.ParseInt(given, 10, 32); err == nil && o["encoding"].Arg.GetInteger() != nil {
		encoding, form = charset.ByNumber(int32(number)), "code"
	}
	switch {
	case encoding == charset.UTF8:
		return nil
	case encoding.ForServers():
		return pgerr.Unsupported("a database in the encoding %s", encoding.Name)
	}
	return pgerr.New(pgerr.UndefinedObject, "%s is not a valid encoding %s", given, form).At(o["encoding"].Location)
}

// setLocale gives a database its template's locale, or any other if that is template0.
func (c *command) setLocale(d, template *catalog.Database, o namedOptions) (err error) {
	if d.Collate, err = libcLocale("LC_COLLATE", o.text("lc_collate", o.text("locale", template.Collate))); err != nil {
		return err
	}
	if d.Ctype, err = libcLocale("LC_CTYPE", o.text("lc_ctype", o.text("locale", template.Ctype))); err != nil {
		return err
	}
	switch provider := o.text("locale_provider", template.Provider().String()); strings.ToLower(provider) {
	case "libc":
		if o["icu_locale"].GetArg() != nil {
			return pgerr.New(pgerr.InvalidObjectDefinition, "ICU locale cannot be specified unless locale provider is ICU")
		}
	case "icu":
		if cmp.Or(o["icu_locale"].GetArg(), o["locale"].GetArg()) == nil && template.ICULocale == "" {
			return pgerr.New(pgerr.InvalidParameterValue, "LOCALE or ICU_LOCALE must be specified")
		}
		err = c.setICULocale(&d.LocaleNames, o.text("icu_locale", o.text("locale", template.ICULocale)))
	default:
		return pgerr.New(pgerr.InvalidObjectDefinition, "unrecognized locale provider: %s", provider)
	}
	switch {
	case err != nil || template.Name == "template0":
		return err
	case d.Collate != template.Collate:
		return errUnlikeTemplate("collation", d.Collate, template.Collate)
	case d.Ctype != template.Ctype:
		return errUnlikeTemplate("LC_CTYPE", d.Ctype, template.Ctype)
	case d.Provider() != template.Provider():
		return pgerr.New(pgerr.InvalidParameterValue, "new locale provider (%s) does not match locale provider of the template database (%s)", d.Provider(), template.Provider()).
			WithHint("Use the same locale provider as in the template database, or use template0 as template.")
	case d.ICULocale != template.ICULocale:
		return errUnlikeTemplate("ICU locale", d.ICULocale, template.ICULocale)
	}
	return nil
}

func libcLocale(category, name string) (string, error) {
	if _, ok := collation.Libc(name); !ok {
		return "", pgerr.New(pgerr.WrongObjectType, `invalid %s locale name: "%s"`, category, name).
			WithHint("If the locale name is specific to ICU, use ICU_LOCALE.")
	}
	if name == "POSIX" {
		return "C", nil
	}
	return name, nil
}

func errUnlikeTemplate(what, wanted, template string) error {
	return pgerr.New(pgerr.InvalidParameterValue, "new %s (%s) is incompatible with the %[1]s of the template database (%[3]s)", what, wanted, template).
		WithHint("Use the same %s as in the template database, or use template0 as template.", what)
}
