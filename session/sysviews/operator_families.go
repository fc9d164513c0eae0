package sysviews

import (
	"iter"
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// operatorClasses yields those of the database, each with its schema.
func (s *source) operatorClasses() iter.Seq2[*catalog.OperatorClass, oid] {
	return func(yield func(*catalog.OperatorClass, oid) bool) {
		for c := range catalog.OperatorClasses() {
			if schema := schemaOfMember(s.Snapshot, c.Extension()); schema != 0 && !yield(c, schema) {
				return
			}
		}
	}
}

// operatorFamilies is operatorClasses for the first class of each family.
func (s *source) operatorFamilies() iter.Seq2[*catalog.OperatorClass, oid] {
	return func(yield func(*catalog.OperatorClass, oid) bool) {
		seen := map[oid]bool{}
		for c, schema := range s.operatorClasses() {
			if !seen[c.Family] && !yield(c, schema) {
				return
			}
			seen[c.Family] = true
		}
	}
}

func (s *source) qualifyIfHidden(schema oid, spelled string) string {
	if s.names().searches(schema) {
		return spelled
	}
	return types.QuoteIdentifier(s.Schema(schema).Name) + "." + spelled
}

// className spells an operator class that a key names.
func (s *source) className(method oid, class string) string {
	for c, schema := range s.operatorClasses() {
		if c.Method == method && c.Name == class {
			return s.qualifyIfHidden(schema, class)
		}
	}
	return class
}

type pgOpclass struct {
	OID, OpcMethod                               oid
	OpcName                                      name
	OpcNamespace, OpcOwner, OpcFamily, OpcInType oid
	OpcDefault                                   bool
	OpcKeyType                                   oid
}

func listOperatorClasses(s *source, add func(pgOpclass)) {
	for c, schema := range s.operatorClasses() {
		add(pgOpclass{c.OID, c.Method, name(c.Name), schema, catalog.SuperuserOID, c.Family, c.Input, c.Default, c.Stored})
	}
}

type pgOpfamily struct {
	OID, OpfMethod         oid
	OpfName                name
	OpfNamespace, OpfOwner oid
}

func listOperatorFamilies(s *source, add func(pgOpfamily)) {
	for c, schema := range s.operatorFamilies() {
		add(pgOpfamily{c.Family, c.Method, name(c.FamilyName()), schema, catalog.SuperuserOID})
	}
}

type pgAmop struct {
	OID, AmopFamily, AmopLeftType, AmopRightType oid
	AmopStrategy                                 int16
	AmopPurpose                                  char
	AmopOpr, AmopMethod, AmopSortFamily          oid
}

// strategies lists a family's operators in the order of their numbers. It is nil for a method that is only recorded.
func strategies(c *catalog.OperatorClass) []string {
	switch {
	case c.Method == catalog.HashOID:
		return []string{"="}
	case c.Method == catalog.BTreeOID && strings.HasSuffix(c.Name, "_pattern_ops"):
		return []string{"~<~", "~<=~", "=", "~>=~", "~>~"}
	case c.Method == catalog.BTreeOID:
		return []string{"<", "<=", "=", ">=", ">"}
	case c.Method != catalog.GinOID:
		return nil
	case c.Input == types.AnyArray.OID:
		return []string{"&&", "@>", "<@", "="}
	case c.Default:
		return []string{6: "@>", 8: "?", "?|", "?&"}
	}
	return []string{6: "@>"}
}

func listFamilyOperators(s *source, add func(pgAmop)) {
	inputs := map[oid][]oid{}
	for c := range s.operatorClasses() {
		inputs[c.Family] = append(inputs[c.Family], c.Input)
	}
	id := oid(10000) // PostgreSQL also just counts them.
	for c := range s.operatorFamilies() {
		symbols, spanned := strategies(c), inputs[c.Family]
		for o := range operatorsOf(s.Snapshot) {
			if i := slices.Index(symbols, o.symbol); i >= 0 && slices.Contains(spanned, o.left) && (c.Method == catalog.GinOID || slices.Contains(spanned, o.right)) {
				add(pgAmop{id, c.Family, o.left, o.right, int16(i + 1), 's', o.id, c.Method, 0})
				id++
			}
		}
	}
}

// operatorMembers lists the dependencies of an extension's operators, casts and classes on it.
func (l dependencyLister) operatorMembers(extension catalog.Address) {
	for o := range operatorsOf(l.Snapshot) {
		if o.f.Extension == extension.Object {
			l.on(at(operatorCatalog, o.id), member, extension)
		}
	}
	for _, c := range allOperators().casts {
		if c.extension == extension.Object {
			l.on(at(castCatalog, c.id), member, extension)
		}
	}
	for c := range l.operatorClasses() {
		if c.Extension() == extension.Object { // Each is alone in its family.
			l.on(at(opclassCatalog, c.OID), member, extension)
			l.on(at(opfamilyCatalog, c.Family), member, extension)
		}
	}
}

// describeOperatorObject is describe for casts, operator classes and families.
func (s *source) describeOperatorObject(class, id oid) string {
	for _, c := range allOperators().casts {
		if class == castCatalog && c.id == id && schemaOfMember(s.Snapshot, c.extension) != 0 {
			return "cast from " + s.typeName(c.Source) + " to " + s.typeName(c.Target)
		}
	}
	for c, schema := range s.operatorClasses() {
		var noun, spelled string
		switch {
		case class == opclassCatalog && c.OID == id:
			noun, spelled = "operator class ", c.Name
		case class == opfamilyCatalog && c.Family == id:
			noun, spelled = "operator family ", c.FamilyName()
		default:
			continue
		}
		return noun + s.qualifyIfHidden(schema, spelled) + " for access method " + s.Object(c.Method).(*catalog.AccessMethod).Name
	}
	return ""
}
