package sysviews

import (
	"maps"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

type pgTSConfig struct {
	OID                               oid
	CfgName                           name
	CfgNamespace, CfgOwner, CfgParser oid
}

type pgTSConfigMap struct {
	MapCfg                 oid
	MapTokenType, MapSeqNo int32
	MapDict                oid
}

type pgTSDict struct {
	OID                                    oid
	DictName                               name
	DictNamespace, DictOwner, DictTemplate oid
	DictInitOption                         *string
}

type pgTSParser struct {
	OID                                                 oid
	PrsName                                             name
	PrsNamespace                                        oid
	PrsStart, PrsToken, PrsEnd, PrsHeadline, PrsLexType regproc
}

type pgTSTemplate struct {
	OID                  oid
	TmplName             name
	TmplNamespace        oid
	TmplInit, TmplLexize regproc
}

func searchCatalog[Row any](kind catalog.SearchKind, relname string, rowOf func(*catalog.SearchObject) Row) definition {
	return declare(oid(kind), relname, func(s *source, add func(Row)) {
		for o := range s.SearchObjects(kind) {
			add(rowOf(o))
		}
	})
}

// textSearchCatalogs give the parser and the templates PostgreSQL's numbers for their functions, which pg_proc lacks.
func textSearchCatalogs() []definition {
	return []definition{
		searchCatalog(catalog.SearchConfiguration, "pg_ts_config", func(o *catalog.SearchObject) pgTSConfig {
			return pgTSConfig{o.OID, name(o.Name), o.Schema, o.Owner, catalog.DefaultParser}
		}),
		searchCatalog(catalog.SearchDictionary, "pg_ts_dict", func(o *catalog.SearchObject) pgTSDict {
			return pgTSDict{o.OID, name(o.Name), o.Schema, o.Owner, o.Template, dictionaryOptions(o)}
		}),
		searchCatalog(catalog.SearchParser, "pg_ts_parser", func(o *catalog.SearchObject) pgTSParser {
			return pgTSParser{o.OID, name(o.Name), o.Schema, 3717, 3718, 3719, 3720, 3721}
		}),
		searchCatalog(catalog.SearchTemplate, "pg_ts_template", func(o *catalog.SearchObject) pgTSTemplate {
			return pgTSTemplate{o.OID, name(o.Name), o.Schema, regproc(o.OID - 2), regproc(o.OID - 1)}
		}),
		declare(3603, "pg_ts_config_map", func(s *source, add func(pgTSConfigMap)) {
			for o := range s.SearchObjects(catalog.SearchConfiguration) {
				for _, t := range slices.Sorted(maps.Keys(o.Mapping)) {
					for i, dictionary := range o.Mapping[t] {
						add(pgTSConfigMap{o.OID, int32(t), int32(i + 1), dictionary})
					}
				}
			}
		}),
	}
}

func dictionaryOptions(o *catalog.SearchObject) *string {
	var written []string
	for _, option := range o.Options {
		written = append(written, types.QuoteIdentifier(option.Name)+" = "+expr.QuoteLiteral(option.Value))
	}
	return unlessEmpty(strings.Join(written, ", "))
}

func textSearchFuncs() expr.Family {
	isVisible := func(id oid, noun string, kind catalog.SearchKind) *expr.Func {
		return stable(id, "pg_ts_"+noun+"_is_visible", func(s *source, args []types.Value) (types.Value, error) {
			o := s.SearchObject(kind, oidOf(args[0]))
			if o == nil {
				return null()
			}
			_, visible := s.SearchObjectName(s.searchPath(), o)
			return types.BoolValue(visible), nil
		}, types.Bool, types.Oid)
	}
	return expr.Family{Funcs: []*expr.Func{
		isVisible(3756, "parser", catalog.SearchParser), isVisible(3757, "dict", catalog.SearchDictionary),
		isVisible(3758, "config", catalog.SearchConfiguration), isVisible(3768, "template", catalog.SearchTemplate),
	}}
}

func (n names) searchObjectName(kind catalog.SearchKind, id oid) (spelled string, found bool) {
	o := n.session.Catalog().SearchObject(kind, id)
	if o != nil {
		spelled, _ = n.session.Catalog().SearchObjectName(n.session.Settings().SearchPath, o)
	}
	return spelled, o != nil
}

func (n names) searchObjectOID(kind catalog.SearchKind, schema, object string) (oid, error) {
	o, err := n.session.Catalog().FindSearchObject(kind, n.session.Settings().SearchPath, schema, object)
	if err != nil {
		return 0, err
	}
	return o.OID, nil
}

func searchObjectAt(o *catalog.SearchObject) catalog.Address { return at(oid(o.Kind), o.OID) }

func (l dependencyLister) searchObject(o *catalog.SearchObject) {
	self := searchObjectAt(o)
	l.on(self, normal, at(catalog.NamespaceCatalog, o.Schema))
	for _, part := range o.Parts() {
		l.onUses(self, catalog.AppendSearchObject(nil, part))
	}
}

func (l dependencyLister) searchMembers(extension catalog.Address) {
	for o := range l.PredefinedSearchObjects {
		if o.Extension == extension.Object {
			l.on(searchObjectAt(o), member, extension)
		}
	}
}
