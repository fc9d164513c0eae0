package session

import (
	"context"
	"errors"
	"log/slog"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/access"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/storage"
)

// Checked counts what Check has looked at.
type Checked struct{ Databases, Tables, Indexes int }

// CheckDirectory opens an existing directory, with none of its settings or of the given ones, and checks
// it. The file system is an overlay, so that not even recovery changes it.
func CheckDirectory(ctx context.Context, config Config, report func(problem error)) (_ Checked, err error) {
	if err := storage.MustExist(config.FS, config.Dir); err != nil {
		return Checked{}, err
	}
	if config.Settings, err = settings.Defaults().Configure("autovacuum", "off"); err != nil {
		return Checked{}, err
	}
	config.IgnoreFiles, config.Logger = true, slog.New(slog.DiscardHandler)
	in, err := Open(config)
	if err != nil {
		return Checked{}, err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	return in.Check(ctx, report)
}

// Check verifies every block on disk, every value of every table, and every index against its
// table, and reports each problem. No session may run meanwhile.
func (in *Instance) Check(ctx context.Context, report func(problem error)) (checked Checked, err error) {
	// Opening a database gives its relations their names in errors.
	var databases []*catalog.Database
	unreadable := map[*catalog.Database]error{}
	for listed := range catalog.All[*catalog.Database](in.shared.Snapshot()) {
		if listed.Storage != catalog.NoStorage {
			_, unreadable[listed] = in.open(listed)
			databases = append(databases, listed)
		}
	}
	// A damaged block is reported once, however many rows and indexes need it.
	damaged := map[string]bool{}
	in.engine.Verify(func(damage error) {
		damaged[pgerr.From(damage).Message] = true
		report(damage)
	})
	for _, listed := range databases {
		inDatabase := func(problem error) {
			if e := pgerr.From(problem); !damaged[e.Message] {
				report(e.WithContext(`database "%s"`, listed.Name))
			}
		}
		if checked.Databases++; unreadable[listed] != nil {
			inDatabase(unreadable[listed])
		} else if err := in.checkRelations(ctx, in.opened(listed.OID), &checked, inDatabase); err != nil {
			return checked, err
		}
	}
	return checked, nil
}

func (in *Instance) checkRelations(ctx context.Context, d *database, checked *Checked, report func(error)) (err error) {
	s := newSession(in, d.admit(ctx, false), nil, in.config.Settings)
	s.appear(Login{})
	defer s.Close()
	defer s.leave(&err)
	s.enter("")
	var f frame
	s.initFrame(&f)
	s.refreshFrame(&f)
	s.takeSnapshot(&f)
	f.Indexed = s.binderContext(&resolver{session: s}).IndexedTable
	for r := range catalog.All[*catalog.Relation](f.Catalog) {
		inRelation := func(problem error) {
			report(pgerr.From(problem).WithContext(`relation "%s.%s"`, f.Catalog.Schema(r.Schema).Name, r.Name))
		}
		var problem error
		switch {
		case r.Computed:
		case r.Kind.HoldsRows():
			checked.Tables++
			access.VerifyValues(&f.Context.Context, r, inRelation)
		case r.Kind == catalog.KindIndex && r.Index.Valid():
			checked.Indexes++
			problem = f.caller.ActAs(r.Owner, settings.Restricted, func() error { return access.VerifyIndex(&f.Context.Context, r) })
		}
		if err := f.env.Interrupted(); err != nil {
			return err
		}
		if problem != nil {
			inRelation(problem)
		}
	}
	return nil
}
