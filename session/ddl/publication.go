package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
)

const viaRootParameter = "publish_via_partition_root"

// aboutPublication runs a statement that makes or alters a publication. For any other it returns no tag.
func (c *command) aboutPublication(stmt *pg_query.Node) (tag string, err error) {
	const alter, kind = "ALTER PUBLICATION", pg_query.ObjectType_OBJECT_PUBLICATION
	switch {
	case stmt.GetCreatePublicationStmt() != nil:
		return write(c, "CREATE PUBLICATION", c.createPublication, stmt.GetCreatePublicationStmt())
	case stmt.GetAlterPublicationStmt() != nil:
		return write(c, alter, c.alterPublication, stmt.GetAlterPublicationStmt())
	case stmt.GetRenameStmt().GetRenameType() == kind:
		return write(c, alter, c.renamePublication, stmt.GetRenameStmt())
	}
	return "", nil
}

func (c *command) requireSuperuser(to string) error {
	if !c.authority().Superuser() {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to %s", to)
	}
	return nil
}

func (c *command) createPublication(stmt *pg_query.CreatePublicationStmt) (err error) {
	if err = c.checkDatabaseCreate(c.user()); err == nil && stmt.ForAllTables {
		err = c.requireSuperuser("create FOR ALL TABLES publication")
	}
	if err != nil {
		return err
	}
	p := &catalog.Publication{Name: stmt.Pubname, Owner: c.user(), AllTables: stmt.ForAllTables, Publish: catalog.PublishAll}
	if err := cmp.Or(c.claimPublicationName(p), setPublicationOptions(p, stmt.Options)); err != nil {
		return err
	}
	named, err := c.resolveListed(stmt.Pubobjects)
	if err == nil && len(named.schemas) > 0 {
		err = c.requireSuperuser("create FOR TABLES IN SCHEMA publication")
	}
	if err != nil {
		return err
	}
	if p.OID, err = c.editor.NewOID(); err != nil {
		return err
	}
	if err := c.editor.Put(p); err != nil {
		return err
	}
	if err := c.addListings(p, named); err != nil {
		return err
	}
	if c.Settings.Replication.WalLevel != settings.WalLogical {
		c.Warn(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "wal_level is insufficient to publish logical changes").
			WithHint(`Set wal_level to "logical" before creating subscriptions.`))
	}
	return nil
}

func (c *command) claimPublicationName(p *catalog.Publication) error {
	existing, err := c.editor.LockName(p)
	if existing != nil {
		return pgerr.New(pgerr.DuplicateObject, `publication "%s" already exists`, p.Name)
	}
	return err
}

func setPublicationOptions(p *catalog.Publication, nodes []*pg_query.Node) (err error) {
	flags := map[string]*bool{viaRootParameter: &p.ViaRoot, "publish_ddl": &p.DDL, "publish_sequences": &p.Sequences}
	var given []string
	for _, node := range nodes {
		switch option := node.GetDefElem(); {
		case slices.Contains(given, option.Defname):
			err = pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		case option.Defname == "publish":
			p.Publish, err = publishedEvents(option)
		case flags[option.Defname] != nil:
			*flags[option.Defname], err = booleanOption(option)
		default:
			err = pgerr.New(pgerr.SyntaxError, `unrecognized publication parameter: "%s"`, option.Defname)
		}
		if given = append(given, node.GetDefElem().Defname); err != nil {
			return err
		}
	}
	return nil
}

func publishedEvents(option *pg_query.DefElem) (events catalog.TriggerEvent, err error) {
	if option.Arg == nil {
		return 0, pgerr.New(pgerr.SyntaxError, "publish requires a parameter")
	}
	names, ok := settings.SplitIdentifiers(optionOf(option).Value)
	if !ok {
		return 0, pgerr.New(pgerr.SyntaxError, `invalid list syntax in parameter "publish"`)
	}
	all := catalog.TriggerEvents()
	for _, name := range names {
		i := slices.IndexFunc(all[:], func(e catalog.TriggerEvent) bool { return strings.ToLower(e.String()) == name })
		if i < 0 {
			return 0, pgerr.New(pgerr.SyntaxError, `unrecognized value for publication option "publish": "%s"`, name)
		}
		events |= all[i]
	}
	return events, nil
}

func publicationNamed(name string) func(*catalog.Snapshot) *catalog.Publication {
	return func(s *catalog.Snapshot) *catalog.Publication { return s.PublicationByName(name) }
}

// lockPublication locks one of the current user's. It returns nil if IF EXISTS finds none.
func (c *command) lockPublication(name string, ifExists bool) (catalog.Object, error) {
	p, err := catalog.LockFound(c.owning().editor, storage.AccessExclusive, publicationNamed(name))
	if p == nil && err == nil {
		return nil, c.skip(ifExists, catalog.UndefinedPublication(name))
	}
	return p, err
}

func (c *command) alterPublication(stmt *pg_query.AlterPublicationStmt) error {
	locked, err := c.lockPublication(stmt.Pubname, false)
	if err != nil {
		return err
	}
	p := new(*locked.(*catalog.Publication))
	if len(stmt.Options) > 0 {
		if err := cmp.Or(setPublicationOptions(p, stmt.Options), c.checkViaRootUnneeded(p)); err != nil {
			return err
		}
		return c.editor.Put(p)
	}
	named, err := c.resolveListed(stmt.Pubobjects)
	if err == nil && len(named.schemas) > 0 && stmt.Action != pg_query.AlterPublicationAction_AP_DropObjects {
		err = c.requireSuperuser("add or set schemas")
	}
	switch {
	case err != nil:
		return err
	case p.AllTables:
		what := "Tables"
		if len(named.schemas) > 0 {
			what = "Schemas"
		}
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `publication "%s" is defined as FOR ALL TABLES`, p.Name).
			WithDetail("%s cannot be added to or dropped from FOR ALL TABLES publications.", what)
	case stmt.Action == pg_query.AlterPublicationAction_AP_AddObjects:
		return c.addListings(p, named)
	case stmt.Action == pg_query.AlterPublicationAction_AP_DropObjects:
		return c.dropListings(p, named)
	}
	return c.setListings(p, named)
}

// checkViaRootUnneeded refuses to be without that parameter while a partitioned table has a filter or a column list.
func (c *command) checkViaRootUnneeded(p *catalog.Publication) error {
	s := c.snapshot()
	for l := range s.Listings(p.OID) {
		if p.ViaRoot || l.Filter == "" && l.Columns == nil || s.Relation(l.Subject).Partitioning == nil {
			continue
		}
		part := "column list"
		if l.Filter != "" {
			part = "WHERE clause"
		}
		return pgerr.New(pgerr.InvalidParameterValue, `cannot set parameter "%s" to false for publication "%s"`, viaRootParameter, p.Name).
			WithDetail(`The publication contains a %s for partitioned table "%s", which is not allowed when "%s" is false.`, part, s.Relation(l.Subject).Name, viaRootParameter)
	}
	return nil
}

func (c *command) renamePublication(stmt *pg_query.RenameStmt) error {
	old, err := c.lockPublication(stmt.Object.GetString_().GetSval(), false)
	if err != nil {
		return err
	}
	renamed := new(*old.(*catalog.Publication))
	renamed.Name = stmt.Newname
	if _, err := c.editor.LockName(old); err != nil {
		return err
	}
	if err := c.claimPublicationName(renamed); err != nil {
		return err
	}
	return c.editor.Put(renamed)
}

// checkMayOwnPublication is for a new owner.
func (c *command) checkMayOwnPublication(p *catalog.Publication, role *catalog.Role) error {
	if c.authority().Superuser() {
		return nil
	}
	kind := "TABLES IN SCHEMA"
	if p.AllTables {
		kind = "ALL TABLES"
	}
	if err := c.checkDatabaseCreate(role.OID); err != nil || role.Superuser || !p.AllTables && !c.listsAny(p, isOfSchema) {
		return err
	}
	return denied(`change owner of publication "%s"`, p.Name).WithHint("The owner of a FOR %s publication must be a superuser.", kind)
}
