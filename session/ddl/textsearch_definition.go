package ddl

import (
	"maps"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

func (c *command) defineDictionary(made *catalog.SearchObject, definition []*pg_query.Node) error {
	for _, node := range definition {
		if option := node.GetDefElem(); option.Defname != "template" {
			made.Options = append(made.Options, optionOf(option))
		} else if template, err := c.lockSearchObject(catalog.SearchTemplate, nameIn(option), storage.AccessShare); err != nil {
			return err
		} else {
			made.Template = template.OID
		}
	}
	if made.Template == 0 {
		return pgerr.New(pgerr.InvalidObjectDefinition, "text search template is required")
	}
	_, err := made.Dictionary()
	return err
}

func (c *command) alterDictionary(stmt *pg_query.AlterTSDictionaryStmt) error {
	o, err := c.lockAlteredSearchObject(catalog.SearchDictionary, stmt.Dictname)
	if err != nil {
		return err
	}
	o.Options = slices.Clone(o.Options)
	for _, node := range stmt.Options {
		option := node.GetDefElem()
		if o.Options = slices.DeleteFunc(o.Options, optionNamed(option.Defname)); option.Arg != nil {
			o.Options = append(o.Options, optionOf(option))
		}
	}
	if _, err := o.Dictionary(); err != nil {
		return err
	}
	return c.editor.Put(o)
}

func (c *command) defineConfiguration(made *catalog.SearchObject, definition []*pg_query.Node) (err error) {
	var parser, source *catalog.SearchObject
	for _, node := range definition {
		switch option := node.GetDefElem(); option.Defname {
		case "parser":
			parser, err = c.findSearchObject(catalog.SearchParser, nameIn(option))
		case "copy":
			// Its lock keeps its dictionaries from being dropped.
			source, err = c.lockSearchObject(catalog.SearchConfiguration, nameIn(option), storage.AccessShare)
		default:
			err = pgerr.New(pgerr.SyntaxError, `text search configuration parameter "%s" not recognized`, option.Defname)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case parser != nil && source != nil:
		return pgerr.New(pgerr.SyntaxError, "cannot specify both PARSER and COPY options")
	case source != nil:
		made.Mapping = source.Mapping
	case parser == nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, "text search parser is required")
	}
	return nil
}

func tokenTypesNamed(aliases []string) (list []token.Type, _ error) {
	for _, alias := range aliases {
		if t := token.Named(alias); t == 0 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `token type "%s" does not exist`, alias)
		} else if !slices.Contains(list, t) {
			list = append(list, t)
		}
	}
	return list, nil
}

func (c *command) alterMapping(stmt *pg_query.AlterTSConfigurationStmt) error {
	o, err := c.lockAlteredSearchObject(catalog.SearchConfiguration, stmt.Cfgname)
	if err != nil {
		return err
	}
	listed, err := tokenTypesNamed(words(stmt.Tokentype))
	if err != nil {
		return err
	}
	var dictionaries []types.OID
	for _, name := range stmt.Dicts {
		d, err := c.lockSearchObject(catalog.SearchDictionary, name.GetList().Items, storage.AccessShare)
		if err != nil {
			return err
		}
		dictionaries = append(dictionaries, d.OID)
	}
	mapping := map[token.Type][]types.OID{}
	if maps.Copy(mapping, o.Mapping); listed == nil {
		listed = slices.Collect(maps.Keys(mapping))
	}
	for _, t := range listed {
		switch old := mapping[t]; {
		case stmt.Replace:
			for i, d := range old {
				if d == dictionaries[0] {
					mapping[t] = slices.Clone(mapping[t])
					mapping[t][i] = dictionaries[1]
				}
			}
		case dictionaries == nil && old == nil:
			if err := c.skip(stmt.MissingOk, pgerr.New(pgerr.UndefinedObject, `mapping for token type "%s" does not exist`, t.Alias())); err != nil {
				return err
			}
		case dictionaries == nil:
			delete(mapping, t)
		case old != nil && !stmt.Override:
			return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_ts_config_map_index"`)
		default:
			mapping[t] = dictionaries
		}
	}
	o.Mapping = mapping
	return c.editor.Put(o)
}
