package catalog

import (
	"iter"
	"slices"
	"strconv"

	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the catalogs by which pg_description and pg_depend tell kinds of object apart.
const (
	TablespaceCatalog types.OID = 1213
	TypeCatalog       types.OID = 1247
	ProcCatalog       types.OID = 1255
	ClassCatalog      types.OID = 1259
	RoleCatalog       types.OID = 1260
	DatabaseCatalog   types.OID = 1262
	MethodCatalog     types.OID = 2601
	DefaultCatalog    types.OID = 2604
	ConstraintCatalog types.OID = 2606
	LanguageCatalog   types.OID = 2612
	NamespaceCatalog  types.OID = 2615
	RewriteCatalog    types.OID = 2618
	TriggerCatalog    types.OID = 2620
	ExtensionCatalog  types.OID = 3079
	PolicyCatalog     types.OID = 3256
	CollationCatalog  types.OID = 3456
)

// Address names an object, or a part of one, as PostgreSQL's catalogs do.
type Address struct {
	Class, Object types.OID
	Attnum        int16 `json:",omitempty"` // of a column
}

// ColumnAddress returns the address of a relation's column, given its place in Columns.
func ColumnAddress(relation types.OID, column int) Address {
	return Address{ClassCatalog, relation, int16(column + 1)}
}

// Comment is the text of COMMENT ON. It is an object of its own, which the Editor removes together
// with its subject. One with no text hides the comment that a built-in starts with.
type Comment struct {
	OID     types.OID
	Subject Address
	Holder  types.OID // the object that is the subject or has it as a part, or 0 if that is never dropped
	Text    string
}

// ID returns the OID.
func (c *Comment) ID() types.OID           { return c.OID }
func (c *Comment) references() []types.OID { return nil }

func (c *Comment) name() name {
	return name{class: commentClass, schema: c.Subject.Object, text: strconv.Itoa(int(c.Subject.Attnum)), table: c.Subject.Class}
}

// Comment returns the comment on a subject.
func (s *Snapshot) Comment(subject Address) *Comment {
	return byName[*Comment](s, (&Comment{Subject: subject}).name())
}

// Comments yields every comment.
func (s *Snapshot) Comments() iter.Seq[*Comment] { return ofClass[*Comment](s, commentClass) }

// CommentsOn yields the comments on whatever has an OID, and on its columns.
func (s *Snapshot) CommentsOn(object types.OID) iter.Seq[*Comment] {
	return func(yield func(*Comment) bool) {
		for n, oid := range s.names.from(name{class: commentClass, schema: object}) {
			if n.class != commentClass || n.schema != object || !yield(byOID[*Comment](s, oid)) {
				return
			}
		}
	}
}

func (s *Snapshot) commentsHeldBy(holder types.OID) (held []*Comment) {
	for d := range s.comments.from(dependency{referenced: holder}) {
		if d.referenced != holder {
			break
		}
		held = append(held, byOID[*Comment](s, d.dependent))
	}
	return held
}

// SetComment gives a subject a comment, or none if text is "". The caller has locked its holder.
func (e Editor) SetComment(holder types.OID, subject Address, text string) (err error) {
	comment := &Comment{Subject: subject, Holder: holder, Text: text}
	if holder == 0 {
		// No lock on the subject keeps two writers apart.
		err = e.storage.Lock(e.ctx, storage.LockTag{Kind: storage.LockObject, A: uint64(subject.Object), B: uint64(subject.Class)}, storage.ShareUpdateExclusive)
	}
	switch old := e.Snapshot().Comment(subject); {
	case err != nil || text == "" && !Predefined(subject.Object) && old == nil:
		return err
	case text == "" && !Predefined(subject.Object):
		return e.erase(old.OID)
	case old != nil:
		comment.OID = old.OID
	default:
		if comment.OID, err = e.NewOID(); err != nil {
			return err
		}
	}
	return e.Put(comment)
}

// CopyComment gives a subject the comment that another has, if it has one.
func (e Editor) CopyComment(from Address, holder types.OID, to Address) error {
	if comment := e.Snapshot().Comment(from); comment != nil {
		return e.SetComment(holder, to, comment.Text)
	}
	return nil
}

// eraseComments removes those on the parts that an object has lost: all, if it is now nil.
func (e Editor) eraseComments(holder types.OID, now Object) error {
	for _, comment := range e.Snapshot().commentsHeldBy(holder) {
		if now != nil && hasPart(now, comment.Subject) {
			continue
		}
		if err := e.erase(comment.OID); err != nil {
			return err
		}
	}
	return nil
}

func hasPart(holder Object, part Address) bool {
	relation, isRelation := holder.(*Relation)
	switch {
	case part.Attnum > 0:
		return !relation.Columns[part.Attnum-1].Dropped
	case part.Class == StatisticsCatalog:
		return slices.ContainsFunc(relation.Statistics, func(x Statistics) bool { return x.OID == part.Object })
	case part.Class == PolicyCatalog:
		return slices.ContainsFunc(relation.Policies, func(p Policy) bool { return p.OID == part.Object })
	case part.Class == TriggerCatalog:
		return slices.ContainsFunc(relation.Triggers, func(t Trigger) bool { return t.OID == part.Object })
	case part.Class == ConstraintCatalog && isRelation:
		return relation.FindConstraint(func(c Constraint) bool { return c.OID == part.Object }) != nil
	case part.Class == ConstraintCatalog:
		return slices.ContainsFunc(holder.(*Type).Domain.Checks, func(c DomainCheck) bool { return c.OID == part.Object })
	}
	return true
}
