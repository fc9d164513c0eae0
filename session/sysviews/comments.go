package sysviews

import (
	"iter"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

type pgDescription struct {
	ObjOID, ClassOID oid
	ObjSubID         int32
	Description      string
}

type pgShdescription struct {
	ObjOID, ClassOID oid
	Description      string
}

// initialComments lists those that the built-in objects of a snapshot start with.
func initialComments(snapshot *catalog.Snapshot) (list []*catalog.Comment) {
	add := func(class, object oid, text string) {
		subject := catalog.Address{Class: class, Object: object}
		if snapshot.Object(object) != nil && snapshot.Comment(subject) == nil {
			list = append(list, &catalog.Comment{Subject: subject, Text: text})
		}
	}
	if snapshot.Schema(catalog.SystemSchemaOID) == nil {
		add(catalog.DatabaseCatalog, catalog.Template1OID, "default template for new databases")
		add(catalog.DatabaseCatalog, catalog.Template0OID, "unmodifiable empty database")
		add(catalog.DatabaseCatalog, catalog.DefaultDatabaseOID, "default administrative connection database")
		return list
	}
	add(catalog.NamespaceCatalog, catalog.SystemSchemaOID, "system catalog schema")
	add(catalog.NamespaceCatalog, catalog.PublicSchemaOID, "standard public schema")
	for o := range snapshot.PredefinedSearchObjects {
		if o.Comment != "" {
			list = append(list, &catalog.Comment{Subject: searchObjectAt(o), Text: o.Comment})
		}
	}
	for _, p := range snapshot.Packages() {
		add(catalog.ExtensionCatalog, p.OID, p.Comment)
	}
	return list
}

// commentsOn yields the comments on whatever has an OID, or all if that is nil.
func commentsOn(snapshot *catalog.Snapshot, object *oid) iter.Seq[*catalog.Comment] {
	return func(yield func(*catalog.Comment) bool) {
		stored := snapshot.Comments()
		if object != nil {
			stored = snapshot.CommentsOn(*object)
		}
		for comment := range stored {
			if comment.Text != "" && !yield(comment) {
				return
			}
		}
		if object != nil && !catalog.Predefined(*object) {
			return
		}
		for _, comment := range initialComments(snapshot) {
			if (object == nil || comment.Subject.Object == *object) && !yield(comment) {
				return
			}
		}
	}
}

func listDescriptions(s *source, add func(pgDescription)) {
	var object *oid
	if s.keyedBy("objoid") {
		object = new(oidOf(s.key))
	}
	for c := range commentsOn(s.Snapshot, object) {
		add(pgDescription{c.Subject.Object, c.Subject.Class, int32(c.Subject.Attnum), c.Text})
	}
}

func listSharedDescriptions(s *source, add func(pgShdescription)) {
	for c := range commentsOn(s.databases(), nil) {
		add(pgShdescription{c.Subject.Object, c.Subject.Class, c.Text})
	}
}

// description finds an object's comment. Without a catalog's name, that of any catalog's object will do.
func (s *source) description(in *catalog.Snapshot, object types.Value, catalogName []types.Value, attnum int64) (types.Value, error) {
	for c := range commentsOn(in, new(oidOf(object))) {
		class := s.Relation(c.Subject.Class)
		if int64(c.Subject.Attnum) == attnum && (len(catalogName) == 0 || class != nil && class.Name == catalogName[0].Str) {
			return text(c.Text)
		}
	}
	return null()
}

func objectDescription(s *source, args []types.Value) (types.Value, error) {
	return s.description(s.Snapshot, args[0], args[1:], 0)
}

func columnDescription(s *source, args []types.Value) (types.Value, error) {
	return s.description(s.Snapshot, args[0], []types.Value{types.StringValue(s.Relation(catalog.ClassCatalog).Name)}, args[1].Int)
}

func sharedDescription(s *source, args []types.Value) (types.Value, error) {
	return s.description(s.databases(), args[0], args[1:], 0)
}
