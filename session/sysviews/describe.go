package sysviews

import (
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// describeObject is pg_describe_object, which is NULL for what does not exist.
func describeObject(s *source, args []types.Value) (types.Value, error) {
	class, id := oidOf(args[0]), oidOf(args[1])
	if class == 0 && id == 0 {
		return null()
	}
	if r := s.Relation(class); r == nil || !r.Computed || r.Sequence != nil || r.IsView() {
		return types.Value{}, pgerr.New(pgerr.InternalError, "unrecognized object class: %d", class)
	}
	description := s.describe(class, id, int(args[2].Int))
	return types.Value{Str: description, Null: description == ""}, nil
}

func (s *source) describe(class, id oid, attnum int) string {
	named := func(noun string, regType *types.Type) string {
		if spelled, found := s.names().ObjectName(regType, id); found {
			return noun + " " + spelled
		}
		return ""
	}
	switch object := s.Object(id); class {
	case catalog.ClassCatalog:
		return s.describeRelation(s.Relation(id), attnum)
	case catalog.TypeCatalog:
		return named("type", types.Regtype)
	case catalog.ProcCatalog:
		return named("function", types.Regprocedure)
	case operatorCatalog:
		return named("operator", types.Regoperator)
	case castCatalog, opclassCatalog, opfamilyCatalog:
		return s.describeOperatorObject(class, id)
	case oid(catalog.SearchConfiguration), oid(catalog.SearchDictionary), oid(catalog.SearchParser), oid(catalog.SearchTemplate):
		if spelled, found := s.names().searchObjectName(catalog.SearchKind(class), id); found {
			return catalog.SearchKind(class).String() + " " + spelled
		}
	case catalog.CollationCatalog:
		return named("collation", types.Regcollation)
	case catalog.NamespaceCatalog:
		if schema, ok := object.(*catalog.Schema); ok {
			return "schema " + schema.Name
		}
	case catalog.ExtensionCatalog:
		if extension, ok := object.(*catalog.Extension); ok {
			return "extension " + extension.Name
		}
	case catalog.PublicationCatalog, catalog.PublicationTableCatalog, catalog.PublicationSchemaCatalog:
		return s.describePublication(class, id)
	case catalog.MethodCatalog:
		if method, ok := object.(*catalog.AccessMethod); ok {
			return "access method " + method.Name
		}
	case catalog.TablespaceCatalog:
		if t := s.databases().Tablespace(id); t != nil {
			return "tablespace " + t.Name
		}
	case catalog.DatabaseCatalog:
		if d := s.databases().Database(id); d != nil {
			return "database " + d.Name
		}
	default:
		return s.describePart(class, id)
	}
	return ""
}

func (s *source) describePart(class, id oid) (description string) {
	switch class {
	case catalog.RewriteCatalog:
		if view := s.Relation(id); view != nil && view.Query != "" {
			return "rule " + catalog.ViewRule + " on " + s.describeRelation(view, 0)
		}
	case catalog.PolicyCatalog:
		if r, p := s.Policy(id); p != nil {
			return "policy " + p.Name + " on " + s.describeRelation(r, 0)
		}
	case catalog.TriggerCatalog:
		if r, t := s.Trigger(id); t != nil {
			return "trigger " + t.Name + " on " + s.describeRelation(r, 0)
		}
	case catalog.ConstraintCatalog:
		if r, c := s.Constraint(id); c != nil {
			return "constraint " + c.Name + " on " + s.describeRelation(r, 0)
		}
		s.eachDomainCheck(func(_ *catalog.Type, check catalog.DomainCheck) {
			if check.OID == id {
				description = "constraint " + check.Name
			}
		})
	case catalog.DefaultCatalog:
		listDefaults(s, func(d pgAttrdef) {
			if d.OID == id {
				description = "default value for " + s.describeRelation(s.Relation(d.AdRelID), int(d.AdNum))
			}
		})
	case catalog.LanguageCatalog:
		listLanguages(s, func(l pgLanguage) {
			if l.OID == id {
				description = "language " + string(l.LanName)
			}
		})
	}
	return description
}

func (s *source) describeRelation(r *catalog.Relation, attnum int) string {
	if r == nil || attnum > len(r.Columns) || attnum < 0 {
		return ""
	}
	noun := r.Kind.String()
	if r.IsView() {
		noun = catalog.KindView.String()
	}
	description := noun + " " + relationName(s.Snapshot, r, !s.Visible(s.searchPath(), r))
	if attnum == 0 {
		return description
	}
	return "column " + r.Columns[attnum-1].Name + " of " + description
}

type pgRewrite struct {
	OID       oid
	RuleName  name
	EvClass   oid      `sql:"ev_class"`
	EvType    char     `sql:"ev_type"`
	EvEnabled char     `sql:"ev_enabled"`
	IsInstead bool     `sql:"is_instead"`
	EvQual    nodeTree `sql:"ev_qual"`
	EvAction  nodeTree `sql:"ev_action"`
}

// listRules gives each view the rule in which PostgreSQL keeps its query.
func listRules(s *source, add func(pgRewrite)) {
	const onSelect = '1'
	column := "oid"
	if s.keyedBy("ev_class") {
		column = "ev_class"
	}
	for r := range s.relations(column, "") {
		if r.Query != "" {
			add(pgRewrite{r.OID, catalog.ViewRule, r.OID, onSelect, char(catalog.FiresOnOrigin), true, "<>", nodeTree(r.Query)})
		}
	}
}

func getRuleDef(s *source, view *catalog.Relation, args []types.Value) (types.Value, error) {
	definition, err := s.viewDefinition(view, flag(args, 1))
	definition.Str = strings.Join([]string{
		`CREATE RULE "` + catalog.ViewRule + `" AS` + "\n   ",
		"ON SELECT TO", relationName(s.Snapshot, view, !flag(args, 1) || !s.Visible(s.searchPath(), view)), "DO INSTEAD", definition.Str,
	}, " ")
	return definition, err
}
