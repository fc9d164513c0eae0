package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// aboutCollation runs a statement that creates or changes a collation. The tag is "" for any other.
func (c *command) aboutCollation(stmt *pg_query.Node) (tag string, err error) {
	const kind, alter = pg_query.ObjectType_OBJECT_COLLATION, "ALTER COLLATION"
	switch {
	case stmt.GetDefineStmt().GetKind() == kind:
		return write(c, "CREATE COLLATION", c.createCollation, stmt.GetDefineStmt())
	case stmt.GetRenameStmt().GetRenameType() == kind:
		return write(c, alter, c.renameCollation, stmt.GetRenameStmt())
	case stmt.GetAlterObjectSchemaStmt().GetObjectType() == kind:
		return write(c, alter, c.setCollationSchema, stmt.GetAlterObjectSchemaStmt())
	case stmt.GetAlterCollationStmt() != nil:
		return write(c, alter, c.refreshCollation, stmt.GetAlterCollationStmt())
	case stmt.GetAlterDatabaseRefreshCollStmt() != nil:
		return write(c, "ALTER DATABASE", c.refreshDatabaseCollation, stmt.GetAlterDatabaseRefreshCollStmt())
	}
	return "", nil
}

func (c *command) createCollation(stmt *pg_query.DefineStmt) error {
	name, err := relationNamed(words(stmt.Defnames))
	if err != nil {
		return err
	}
	if err := c.checkDatabase(name); err != nil {
		return err
	}
	options, err := readCollationOptions(stmt.Definition)
	if err != nil {
		return err
	}
	made := &catalog.Collation{Name: name.Relname, Owner: c.user()}
	if from := options["from"]; from != nil {
		err = c.copyCollation(made, from)
	} else {
		err = c.defineCollation(made, options)
	}
	if err != nil {
		return err
	}
	schema, err := c.creationSchema(name)
	if err != nil {
		return err
	}
	made.Schema = schema.OID
	if _, err := c.editor.LockName(made); err != nil {
		return err
	}
	if existing := c.snapshot().CollationByName(made.Schema, made.Name); existing != nil {
		made.AnyEncoding = made.AnyEncoding || existing.AnyEncoding
		return c.skip(stmt.IfNotExists, pgerr.New(pgerr.DuplicateObject, "%s already exists", collationAndEncoding(made)))
	}
	if made.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	return c.editor.Put(made)
}

func collationAndEncoding(c *catalog.Collation) string {
	if c.AnyEncoding {
		return `collation "` + c.Name + `"`
	}
	return `collation "` + c.Name + `" for encoding "UTF8"`
}

func readCollationOptions(list []*pg_query.Node) (namedOptions, error) {
	known, options := []string{"from", "locale", "lc_collate", "lc_ctype", "provider", "deterministic", "rules", "version"}, namedOptions{}
	conflict := pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
	for _, node := range list {
		switch option := node.GetDefElem(); {
		case !slices.Contains(known, option.Defname):
			return nil, pgerr.New(pgerr.SyntaxError, `collation attribute "%s" not recognized`, option.Defname).At(option.Location)
		case options[option.Defname] != nil:
			return nil, conflict.At(option.Location)
		case option.Arg == nil && option.Defname != "deterministic":
			return nil, pgerr.New(pgerr.SyntaxError, "%s requires a parameter", option.Defname)
		default:
			options[option.Defname] = option
		}
	}
	switch {
	case options["locale"] != nil && cmp.Or(options["lc_collate"], options["lc_ctype"]) != nil:
		return nil, conflict.WithDetail("LOCALE cannot be specified together with LC_COLLATE or LC_CTYPE.")
	case options["from"] != nil && len(options) > 1:
		return nil, conflict.WithDetail("FROM cannot be specified together with any other options.")
	}
	return options, nil
}

func (c *command) copyCollation(made *catalog.Collation, from *pg_query.DefElem) error {
	source, err := binder.FindCollation(c.Binder, nameIn(from))
	switch {
	case err != nil:
		return err
	case source.OID == types.DefaultCollation:
		return pgerr.New(pgerr.InvalidObjectDefinition, `collation "default" cannot be copied`)
	}
	made.LocaleNames, made.AnyEncoding = source.LocaleNames, source.AnyEncoding
	return nil
}

func (c *command) defineCollation(made *catalog.Collation, o namedOptions) error {
	deterministic := true
	if err := o.setFlag("deterministic", "true", &deterministic); err != nil {
		return err
	}
	missing := func(name string) error {
		return pgerr.New(pgerr.InvalidObjectDefinition, `parameter "%s" must be specified`, name)
	}
	switch provider := o.text("provider", "libc"); {
	case strings.EqualFold(provider, "icu"):
		if o["locale"] == nil {
			return missing("locale")
		}
		made.AnyEncoding = true
		if !deterministic {
			return pgerr.Unsupported("a nondeterministic collation").WithHint("To ignore case, use the extension citext.")
		}
		return cmp.Or(c.setICULocale(&made.LocaleNames, o.text("locale", "")), refuse(
			clause{o["rules"] != nil, "a collation with RULES"},
			clause{o["version"] != nil, "a collation with VERSION"},
		))
	case !strings.EqualFold(provider, "libc"):
		return pgerr.New(pgerr.InvalidObjectDefinition, "unrecognized collation provider: %s", provider)
	case cmp.Or(o["locale"], o["lc_collate"]) == nil:
		return missing("lc_collate")
	case cmp.Or(o["locale"], o["lc_ctype"]) == nil:
		return missing("lc_ctype")
	case !deterministic:
		return pgerr.New(pgerr.FeatureNotSupported, "nondeterministic collations not supported with this provider")
	case o["rules"] != nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, "ICU rules cannot be specified unless locale provider is ICU")
	}
	made.Collate, made.Ctype = o.text("locale", o.text("lc_collate", "")), o.text("locale", o.text("lc_ctype", ""))
	for _, name := range []string{made.Collate, made.Ctype} {
		if _, ok := collation.Libc(name); !ok {
			return pgerr.New(pgerr.InvalidParameterValue, `could not create locale "%s": No such file or directory`, name).
				WithDetail(`The operating system could not find any locale data for the locale name "%s".`, name)
		}
	}
	return refuse(clause{o["version"] != nil, "a collation with VERSION"})
}

func (c *command) setICULocale(names *catalog.LocaleNames, given string) (err error) {
	if _, names.ICULocale, err = collation.ICU(given); err == nil && names.ICULocale != given {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, `using standard form "%s" for ICU locale "%s"`, names.ICULocale, given))
	}
	return err
}

// lockCollation finds and locks a collation of the current user's.
func (c *command) lockCollation(name []*pg_query.Node, mode storage.LockMode) (*catalog.Collation, error) {
	for {
		found, err := binder.FindCollation(c.Binder, name)
		if err == nil {
			err = c.checkOwner(found)
		}
		if err == nil {
			err = c.editor.Lock(found, mode)
		}
		if err != nil {
			return nil, err
		}
		if c.snapshot().Collation(found.OID) == found {
			return found, nil
		}
	}
}

// lockDroppedCollation returns nil if IF EXISTS finds none.
func (c *command) lockDroppedCollation(name []*pg_query.Node, missingOK bool) (catalog.Object, error) {
	found, err := c.lockCollation(name, storage.AccessExclusive)
	switch {
	case missingOK && pgerr.Is(err, pgerr.UndefinedObject):
		return nil, c.skip(true, pgerr.New(pgerr.UndefinedObject, `collation "%s" does not exist`, strings.Join(words(name), ".")))
	case pgerr.Is(err, pgerr.InvalidSchemaName):
		return nil, c.skip(missingOK, pgerr.From(err))
	case err != nil:
		return nil, err
	}
	return found, nil
}

func (c *command) renameCollation(stmt *pg_query.RenameStmt) error {
	old, err := c.lockCollation(stmt.Object.GetList().Items, storage.AccessExclusive)
	if err != nil {
		return err
	}
	return c.moveCollation(old, c.snapshot().Schema(old.Schema), stmt.Newname)
}

func (c *command) setCollationSchema(stmt *pg_query.AlterObjectSchemaStmt) error {
	old, err := c.lockCollation(stmt.Object.GetList().Items, storage.AccessExclusive)
	if err != nil {
		return err
	}
	if stmt.Newschema == catalog.TemporaryAlias || c.snapshot().IsTemporary(old) {
		return errMovesTemporary()
	}
	schema, err := c.lockSchema(stmt.Newschema, storage.AccessShare)
	switch {
	case err != nil || schema.OID == old.Schema:
		return err
	case schema.IsTemporary():
		return errMovesTemporary()
	}
	return c.moveCollation(old, schema, old.Name)
}

func (c *command) moveCollation(old *catalog.Collation, schema *catalog.Schema, name string) error {
	if catalog.Pinned(old.OID) {
		return pgerr.Unsupported("altering a built-in collation")
	}
	if err := c.checkSchemaCreate(c.user(), schema); err != nil {
		return err
	}
	moved := new(*old)
	moved.Schema, moved.Name = schema.OID, name
	if _, err := c.lockNames(old, moved); err != nil {
		return err
	}
	if existing := c.snapshot().CollationByName(schema.OID, name); existing != nil {
		return pgerr.New(pgerr.DuplicateObject, `%s already exists in schema "%s"`, collationAndEncoding(existing), schema.Name)
	}
	return c.putRenamed(moved)
}

// refreshCollation has nothing to change, since it is each index that records a version.
func (c *command) refreshCollation(stmt *pg_query.AlterCollationStmt) error {
	found, err := c.lockCollation(stmt.Collname, storage.AccessShare)
	switch {
	case err != nil:
		return err
	case found.OID == types.DefaultCollation:
		return pgerr.New(pgerr.InternalError, "cannot refresh version of default collation").WithHint("Use ALTER DATABASE ... REFRESH COLLATION VERSION instead.")
	}
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, "version has not changed"))
	return nil
}

func (c *command) refreshDatabaseCollation(stmt *pg_query.AlterDatabaseRefreshCollStmt) error {
	if _, err := c.lockOwnDatabase(stmt.Dbname); err != nil {
		return err
	}
	c.Notice(pgerr.New(pgerr.SuccessfulCompletion, "version has not changed"))
	return nil
}

func (c *command) collationName(oid types.OID) string {
	name, _ := c.Env.Style.Names.ObjectName(types.Regcollation, oid)
	return name
}
