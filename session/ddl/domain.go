package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

func (c *command) createDomain(stmt *pg_query.CreateDomainStmt) error {
	t, err := c.newType(stmt.Domainname)
	if err != nil {
		return err
	}
	base, err := binder.BindType(c.Binder, stmt.TypeName)
	switch {
	case err != nil:
		return err
	case isPseudo(base.Typ):
		return pgerr.New(pgerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, writtenType(stmt.TypeName))
	}
	t.Domain = &catalog.Domain{Base: catalog.StoredType{Type: base.Typ}, Typmod: base.Mod}
	if t.Domain.Collation, err = binder.BindCollation(c.Binder, stmt.CollClause, base.Typ); err != nil {
		return err
	}
	if inherited := c.snapshot().Definition(base.Typ.OID); inherited != nil && inherited.Domain != nil {
		t.Domain.Default, t.Domain.DefaultUses = inherited.Domain.Default, inherited.Domain.DefaultUses
	}
	var hasDefault, nullable bool
	for _, node := range stmt.Constraints {
		switch constraint := node.GetConstraint(); constraint.Contype {
		case pg_query.ConstrType_CONSTR_DEFAULT:
			if hasDefault {
				return pgerr.New(pgerr.SyntaxError, "multiple default expressions")
			}
			hasDefault, err = true, c.setDomainDefault(t, constraint.RawExpr)
		case pg_query.ConstrType_CONSTR_NOTNULL:
			t.Domain.NotNull = true
		case pg_query.ConstrType_CONSTR_NULL:
			nullable = true
		default:
			err = c.addDomainCheck(t, constraint)
		}
		if err != nil {
			return err
		}
		if nullable && t.Domain.NotNull {
			return pgerr.New(pgerr.SyntaxError, "conflicting NULL/NOT NULL constraints")
		}
	}
	return c.editor.Put(t)
}

// setDomainDefault binds a domain's default. A nil node removes it.
func (c *command) setDomainDefault(t *catalog.Type, node *pg_query.Node) (err error) {
	var definition binder.Definition
	if node != nil {
		definition, err = binder.BindDefault(c.Binder, node, catalog.Column{Name: t.Name, Type: t.Domain.Base.Type, Typmod: t.Domain.Typmod})
	}
	t.Domain.Default, t.Domain.DefaultUses = definition.SQL, definition.Uses
	return err
}

func (c *command) addDomainCheck(t *catalog.Type, written *pg_query.Constraint) error {
	kinds := map[pg_query.ConstrType]string{
		pg_query.ConstrType_CONSTR_UNIQUE: "unique", pg_query.ConstrType_CONSTR_PRIMARY: "primary key",
		pg_query.ConstrType_CONSTR_EXCLUSION: "exclusion", pg_query.ConstrType_CONSTR_FOREIGN: "foreign key",
	}
	switch kind := kinds[written.Contype]; {
	case kind != "":
		return pgerr.New(pgerr.SyntaxError, "%s constraints not possible for domains", kind)
	case written.Contype != pg_query.ConstrType_CONSTR_CHECK:
		return pgerr.New(pgerr.FeatureNotSupported, "specifying constraint deferrability or generation not supported for domains")
	case written.IsNoInherit:
		return pgerr.New(pgerr.InvalidObjectDefinition, "check constraints for domains cannot be marked NO INHERIT")
	case findDomainCheck(t, written.Conname) >= 0:
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, written.Conname, t.Name)
	}
	definition, err := binder.BindDomainCheck(c.Binder, written.RawExpr, t.Domain)
	if err != nil {
		return err
	}
	check := catalog.DomainCheck{Name: written.Conname, Check: definition.SQL, Uses: definition.Uses, NotValid: written.SkipValidation}
	if check.Name == "" {
		for check.Name = range defaultNames(t.Name, nil, "check") {
			if findDomainCheck(t, check.Name) < 0 && !c.snapshot().HasConstraint(t.Schema, check.Name) {
				break
			}
		}
	}
	check.OID, err = c.editor.NewOID()
	t.Domain.Checks = append(t.Domain.Checks, check)
	return err
}

func findDomainCheck(t *catalog.Type, name string) int {
	return slices.IndexFunc(t.Domain.Checks, func(check catalog.DomainCheck) bool { return check.Name == name })
}

func undefinedDomainCheck(t *catalog.Type, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, t.Name)
}

// The subtypes of AlterDomainStmt.
const (
	domainDefault        = "T"
	domainDropNotNull    = "N"
	domainSetNotNull     = "O"
	domainAddConstraint  = "C"
	domainDropConstraint = "X"
)

// alterDomain's lock waits for those who are giving a column the domain, whose rows it could not check.
func (c *command) alterDomain(stmt *pg_query.AlterDomainStmt) error {
	t, err := c.lockDefinition(stmt.TypeName, types.Domain, storage.AccessExclusive)
	if err != nil {
		return err
	}
	switch i := findDomainCheck(t, stmt.Name); {
	case stmt.Subtype == domainDefault:
		err = c.setDomainDefault(t, stmt.Def)
	case stmt.Subtype == domainDropNotNull:
		t.Domain.NotNull = false
	case stmt.Subtype == domainSetNotNull:
		t.Domain.NotNull, err = true, c.validateDomain(t, "")
	case stmt.Subtype == domainAddConstraint:
		if err = c.addDomainCheck(t, stmt.Def.GetConstraint()); err == nil {
			if added := t.Domain.Checks[len(t.Domain.Checks)-1]; !added.NotValid {
				err = c.validateDomain(t, added.Check)
			}
		}
	case i < 0:
		return c.skip(stmt.MissingOk, undefinedDomainCheck(t, stmt.Name))
	case stmt.Subtype == domainDropConstraint:
		t.Domain.Checks = slices.Delete(t.Domain.Checks, i, i+1)
	default:
		t.Domain.Checks[i].NotValid, err = false, c.validateDomain(t, t.Domain.Checks[i].Check)
	}
	if err != nil {
		return err
	}
	return c.editor.Put(t)
}

// validateDomain applies a stored check, or NOT NULL if that is "", to every column of the domain.
func (c *command) validateDomain(t *catalog.Type, check string) error {
	uses, err := c.lockStoredUses(t.OID, storage.Share)
	if err != nil {
		return err
	}
	var violation expr.Expr = &expr.IsNull{Arg: &expr.Column{Typed: expr.Of(t.Domain.Base.Type), ID: expr.DomainValue}}
	if check != "" {
		condition, err := binder.StoredDomainCheck(c.Binder, check, t.Domain)
		if err != nil {
			return err
		}
		violation = &expr.Not{Arg: condition}
	}
	program := expr.Compile(violation, expr.Layout{Columns: []expr.ColumnID{expr.DomainValue}})
	for _, use := range uses {
		column := use.relation.Columns[use.column]
		own := column.Type
		for own != nil && own.OID != t.OID {
			own = own.Base
		}
		if own == nil {
			return errTypeInUse("type", t.Name, use)
		}
		switch found, err := access.AnyValue(c.access(), use.relation, use.column, program); {
		case err != nil:
			return err
		case found:
			e := pgerr.New(pgerr.CheckViolation, `column "%s" of table "%s" contains values that violate the new constraint`, column.Name, use.relation.Name)
			if check == "" {
				e = pgerr.New(pgerr.NotNullViolation, `column "%s" of table "%s" contains null values`, column.Name, use.relation.Name)
			}
			e.Schema, e.Table, e.Column = c.snapshot().Schema(use.relation.Schema).Name, use.relation.Name, column.Name
			return e
		}
	}
	return nil
}

func (c *command) renameDomainCheck(stmt *pg_query.RenameStmt) error {
	t, err := c.lockDefinition(stmt.Object.GetList().Items, types.Domain, storage.AccessExclusive)
	if err != nil {
		return err
	}
	i := findDomainCheck(t, stmt.Subname)
	switch {
	case i < 0:
		return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, stmt.Subname, t.Name)
	case findDomainCheck(t, stmt.Newname) >= 0:
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain %s already exists`, stmt.Newname, t.Name)
	}
	t.Domain.Checks[i].Name = stmt.Newname
	return c.editor.Put(t)
}

// addDomainChecks takes in the checks of a domain that name an object, if nothing else of the domain does.
func (d *deletion) addDomainChecks(t *catalog.Type, object catalog.Object, cause string) (onlyChecks bool) {
	if oid := object.ID(); t.Schema == oid || t.Domain.Base.Definer == oid || t.Domain.Collation.OID == oid || slices.Contains(t.Domain.DefaultUses, oid) {
		return false
	}
	names := func(check catalog.DomainCheck) bool { return slices.Contains(check.Uses, object.ID()) }
	for _, check := range slices.Backward(t.Domain.Checks) {
		if names(check) {
			d.cascades = append(d.cascades, cascade{"constraint " + check.Name, cause, t.OID})
		}
	}
	d.steps = append(d.steps, func() error {
		if d.seen[t.OID] {
			return nil
		}
		t := d.snapshot().Definition(t.OID).Clone()
		t.Domain.Checks = slices.DeleteFunc(t.Domain.Checks, names)
		return d.editor.Put(t)
	})
	return true
}
