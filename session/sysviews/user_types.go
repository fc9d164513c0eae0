package sysviews

import (
	"iter"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// types yields the types that can match the key, which may be their oid or their typname.
func (s *source) types() iter.Seq[*types.Type] {
	return func(yield func(*types.Type) bool) {
		more := true
		add := func(t *types.Type) { more = more && (t == nil || yield(t)) }
		switch {
		case s.keyedBy("oid"):
			add(s.Type(oidOf(s.key)))
		case s.keyedBy("typname"):
			for schema := range s.Schemas() {
				add(s.TypeByName(schema.OID, s.key.Str))
			}
		default:
			for _, t := range types.Builtins() {
				add(t)
			}
			for _, t := range types.ExtensionTypes() {
				add(s.Type(t.OID))
			}
			for object := range catalog.All[catalog.Object](s.Snapshot) {
				if t := s.TypeDefinedBy(object.ID()); t != nil {
					add(t)
					add(t.Array)
				}
			}
		}
	}
}

// describeDefined fills in what pg_type says only of a type that DDL made.
func (s *source) describeDefined(row *pgType, t *types.Type) {
	row.TypOwner = catalog.OwnerOf(s.Object(t.Definer))
	if row.TypNamespace = s.TypeSchema(t); t.Form != 0 {
		row.TypType = char(t.Form)
	}
	switch t.Form {
	case types.Composite:
		row.TypRelID, row.TypAlign = t.Definer, 'd'
	case types.Domain:
		domain := s.Definition(t.OID).Domain
		row.TypNotNull, row.TypBaseType, row.TypTypmod = domain.NotNull, t.Base.OID, t.BaseTypmod
		if t.Base.Elem != nil {
			row.TypNDims = 1
		}
		if domain.Default != "" {
			shown, err := s.expression(domain.Default, nil, false)
			row.TypDefaultBin, row.TypDefault, s.err = new(nodeTree(domain.Default)), &shown, err
		}
	}
}

// definitions yields the enums and domains that can match the key, given the column that holds a type's OID.
func (s *source) definitions(oidColumn string) iter.Seq[*catalog.Type] {
	if !s.keyedBy(oidColumn) {
		return s.Definitions()
	}
	return func(yield func(*catalog.Type) bool) {
		if t := s.Definition(oidOf(s.key)); t != nil {
			yield(t)
		}
	}
}

type pgEnum struct {
	OID, EnumTypID oid
	EnumSortOrder  float32
	EnumLabel      name
}

func listLabels(s *source, add func(pgEnum)) {
	for enum := range s.definitions("enumtypid") {
		for _, label := range enum.Labels {
			add(pgEnum{label.OID, enum.OID, label.SortOrder, name(label.Name)})
		}
	}
}

func listDomainChecks(s *source, add func(pgConstraint)) {
	if s.keyedBy("conrelid") && s.key.Int != 0 {
		return
	}
	for t := range s.definitions("contypid") {
		for i := 0; t.Domain != nil && i < len(t.Domain.Checks); i++ {
			check := t.Domain.Checks[i]
			add(pgConstraint{
				OID: check.OID, ConName: name(check.Name), ConNamespace: t.Schema, ConType: char(catalog.Check), ConValidated: !check.NotValid,
				ConTypID: t.OID, ConFUpdType: ' ', ConFDelType: ' ', ConFMatchType: ' ', ConIsLocal: true, ConBin: new(nodeTree(check.Check)),
			})
		}
	}
}

// domainCheckDef is pg_get_constraintdef for an OID that no table's constraint has.
func (s *source) domainCheckDef(id oid, pretty bool) (types.Value, error) {
	for t := range s.Definitions() {
		for i := 0; t.Domain != nil && i < len(t.Domain.Checks); i++ {
			check := t.Domain.Checks[i]
			if check.OID != id {
				continue
			}
			condition, err := binder.StoredDomainCheck(binderContext(s.Snapshot, s.env.Style), check.Check, t.Domain)
			if err != nil {
				return types.Value{}, err
			}
			printer := expr.Printer{Style: s.env.Style, Pretty: pretty, Indent: new(0), Column: func(expr.ColumnID) string { return "VALUE" }}
			if check.NotValid {
				return text("CHECK (" + printer.Print(condition) + ") NOT VALID")
			}
			return text("CHECK (" + printer.Print(condition) + ")")
		}
	}
	return null()
}
