package sysviews

import (
	"cmp"
	"iter"
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// pageSize is the unit of pg_class.relpages.
const pageSize = 8192

// relationCatalogs describe what DDL makes.
func relationCatalogs() []definition {
	return []definition{
		declare(catalog.NamespaceCatalog, "pg_namespace", listNamespaces),
		declare(catalog.ClassCatalog, "pg_class", listClasses),
		declare(1249, "pg_attribute", listAttributes),
		declare(2604, "pg_attrdef", listDefaults),
		declare(2610, "pg_index", listIndexes),
		declare(2606, "pg_constraint", listConstraints),
		declare(2620, "pg_trigger", listTriggers),
		declare(opclassCatalog, "pg_opclass", listOperatorClasses),
		declare(catalog.StatisticsCatalog, "pg_statistic_ext", listStatistics),
		declare(2608, "pg_depend", listDependencies),
		declare(catalog.RewriteCatalog, "pg_rewrite", listRules),
		declare(2601, "pg_am", listAccessMethods),
	}
}

type pgNamespace struct {
	OID      oid
	NspName  name
	NspOwner oid
	NspACL   []aclitem
}

func listNamespaces(s *source, add func(pgNamespace)) {
	for schema := range s.Schemas() {
		add(pgNamespace{OID: schema.OID, NspName: name(schema.Name), NspOwner: schema.Owner, NspACL: s.storedACL(catalog.SecurableOf(schema))})
	}
}

type pgClass struct {
	OID                                                 oid
	RelName                                             name
	RelNamespace, RelType, RelOfType, RelOwner, RelAM   oid
	RelFileNode, RelTablespace                          oid
	RelPages                                            int32
	RelTuples                                           float32
	RelAllVisible                                       int32
	RelToastRelID                                       oid
	RelHasIndex, RelIsShared                            bool
	RelPersistence, RelKind                             char
	RelNAtts, RelChecks                                 int16
	RelHasRules, RelHasTriggers, RelHasSubclass         bool
	RelRowSecurity, RelForceRowSecurity, RelIsPopulated bool
	RelReplIdent                                        char
	RelIsPartition                                      bool
	RelRewrite                                          oid
	RelFrozenXID, RelMinMXID                            xid
	RelACL                                              []aclitem
	RelOptions                                          []string
	RelPartBound                                        *nodeTree
}

func listClasses(s *source, add func(pgClass)) {
	for r := range s.relations("oid", "relname") {
		row := pgClass{
			OID: r.OID, RelName: name(r.Name), RelNamespace: r.Schema, RelOwner: r.Owner, RelFileNode: oid(r.Storage), RelTablespace: r.Tablespace,
			RelPages: int32((s.relationSize(r) + pageSize - 1) / pageSize), RelTuples: s.rowCount(r), RelHasIndex: len(r.Indexes) > 0,
			RelPersistence: 'p', RelKind: char(r.Kind), RelNAtts: int16(len(r.Columns)), RelIsPopulated: !r.Unpopulated, RelHasRules: r.Query != "", RelReplIdent: 'n',
			RelHasTriggers: s.hasTriggers(r), RelType: r.RowTypeOID(), RelRowSecurity: r.RowSecurity, RelForceRowSecurity: r.ForceRowSecurity,
		}
		if table := s.env.Session.Database().Table(storageOf(r)); table != nil && row.RelPages > 0 {
			row.RelAllVisible = int32(int64(row.RelPages) * int64(table.VisibleBlocks()) / int64(table.Blocks()))
		}
		switch {
		case r.IsView():
			row.RelKind, row.RelHasRules = char(catalog.KindView), true
		case r.Kind == catalog.KindIndex:
			row.RelAM = r.Index.Method()
		case r.Kind == catalog.KindComposite:
		case !r.Computed:
			row.RelAM, row.RelReplIdent = catalog.HeapOID, cmp.Or(char(r.ReplicaIdentity), 'd')
		}
		row.setPartitioning(s, r)
		row.RelACL = s.relationACL(r)
		if r.OfType != 0 {
			row.RelOfType = s.Relation(r.OfType).RowTypeOID()
		}
		if s.IsTemporary(r) {
			row.RelPersistence = 't'
		} else if s.Persistence(r) == storage.Unlogged {
			row.RelPersistence = 'u'
		}
		for _, constraint := range r.Constraints {
			if constraint.Kind == catalog.Check {
				row.RelChecks++
			}
		}
		for _, option := range r.Options {
			row.RelOptions = append(row.RelOptions, option.Name+"="+option.Value)
		}
		add(row)
	}
}

// rowCount is pg_class.reltuples, in which -1 means unknown.
func (s *source) rowCount(r *catalog.Relation) float32 {
	if r.Sequence != nil {
		return 1
	}
	if r.Index != nil {
		r = s.Relation(r.Index.Table)
	}
	if table := s.env.Session.Database().Table(storageOf(r)); table != nil {
		return float32(table.LiveRows())
	}
	return -1
}

type pgAttribute struct {
	AttRelID                             oid
	AttName                              name
	AttTypID                             oid
	AttLen, AttNum                       int16
	AttCacheOff, AttTypmod               int32
	AttNDims                             int16
	AttByVal                             bool
	AttAlign, AttStorage, AttCompression char
	AttNotNull, AttHasDef, AttHasMissing bool
	AttIdentity, AttGenerated            char
	AttIsDropped, AttIsLocal             bool
	AttInhCount, AttStatTarget           int16
	AttCollation                         oid
	AttACL                               []aclitem
	AttOptions, AttFDWOptions            []string
	AttMissingVal                        *anyarray
}

// compressionCodes are the values of attcompression. PostgreSQL has none for the other methods.
var compressionCodes = map[string]char{"pglz": 'p', "lz4": 'l'}

func listAttributes(s *source, add func(pgAttribute)) {
	for r := range s.relations("attrelid", "") {
		if r.Kind != catalog.KindView && r.Kind != catalog.KindIndex && r.Kind != catalog.KindComposite {
			listSystemAttributes(r, func(row pgAttribute) {
				row.AttACL = aclItems(s.ColumnACL(catalog.SecurableOf(r), row.AttNum))
				add(row)
			})
		}
		for i, column := range r.Columns {
			t := column.Type
			row := pgAttribute{
				AttRelID: r.OID, AttName: name(column.Name), AttTypID: t.OID, AttLen: t.Length, AttNum: attnum(i), AttCacheOff: -1,
				AttTypmod: column.Typmod, AttByVal: byValue(t), AttAlign: alignment(t), AttStorage: char(column.Strategy),
				AttCompression: compressionCodes[column.Compression], AttNotNull: column.NotNull, AttHasDef: column.Default != "",
				AttIsDropped: column.Dropped, AttIsLocal: true, AttStatTarget: -1, AttCollation: column.EffectiveCollation().OID,
			}
			row.AttACL = aclItems(s.ColumnACL(catalog.SecurableOf(r), attnum(i)))
			if row.setAlterable(column); r.Partition != nil && !column.Dropped {
				row.AttIsLocal, row.AttInhCount = false, 1
			} else if donors := s.Donors(r, catalog.ColumnLegacy(column.Name)); donors != nil {
				row.AttIsLocal, row.AttInhCount = !column.Inherited, int16(len(donors))
			}
			if column.Dropped {
				row.AttTypID = 0
			}
			if t.Elem != nil {
				row.AttNDims = 1
			}
			if column.Compression != "" && (row.AttCompression == 0 || len(column.CompressionOptions) > 0) {
				row.AttOptions = append(row.AttOptions, "compression="+column.Compression)
			}
			for _, option := range column.CompressionOptions {
				row.AttOptions = append(row.AttOptions, "compression."+option.Name+"="+option.Value)
			}
			add(row)
		}
	}
}

func (row *pgAttribute) setAlterable(column catalog.Column) {
	if row.AttIdentity = char(column.Identity); column.Generated {
		row.AttGenerated = 's'
	}
	if column.StatisticsTarget != nil {
		row.AttStatTarget = *column.StatisticsTarget
	}
	for _, option := range column.Options {
		row.AttOptions = append(row.AttOptions, option.Name+"="+option.Value)
	}
}

func listSystemAttributes(r *catalog.Relation, add func(pgAttribute)) {
	for _, column := range catalog.SystemColumns() {
		t := column.Type
		add(pgAttribute{
			AttRelID: r.OID, AttName: name(column.Name), AttTypID: t.OID, AttLen: t.Length, AttNum: column.Attnum, AttCacheOff: -1,
			AttTypmod: types.NoTypmod, AttByVal: byValue(t), AttAlign: alignment(t), AttStorage: 'p', AttNotNull: true, AttIsLocal: true,
		})
	}
}

func attnum(column int) int16 { return int16(column + 1) }

type pgAttrdef struct {
	OID, AdRelID oid
	AdNum        int16
	AdBin        nodeTree
}

func listDefaults(s *source, add func(pgAttrdef)) {
	for r := range s.relations("adrelid", "") {
		for i, column := range r.Columns {
			if column.Default != "" {
				add(pgAttrdef{column.DefaultOID, r.OID, attnum(i), nodeTree(column.Default)})
			}
		}
	}
}

type pgIndex struct {
	IndexRelID, IndRelID                                           oid
	IndNAtts, IndNKeyAtts                                          int16
	IndIsUnique, IndNullsNotDistinct, IndIsPrimary, IndIsExclusion bool
	IndImmediate, IndIsClustered, IndIsValid, IndCheckXmin         bool
	IndIsReady, IndIsLive, IndIsReplIdent                          bool
	IndKey                                                         int2vector
	IndCollation, IndClass                                         oidvector
	IndOption                                                      int2vector
	IndExprs, IndPred                                              *nodeTree
}

func listIndexes(s *source, add func(pgIndex)) {
	for r := range s.indexes("indexrelid", "indrelid") {
		row := pgIndex{
			IndexRelID: r.OID, IndRelID: r.Index.Table, IndNullsNotDistinct: r.Index.NullsNotDistinct,
			IndIsUnique: r.Index.Unique, IndIsExclusion: r.Index.Excludes(), IndIsPrimary: r.Index.Primary, IndImmediate: !r.Index.Deferrable, IndIsValid: r.Index.Valid(),
			IndIsReady: r.Index.State <= catalog.IndexWriteOnly, IndIsLive: r.Index.State != catalog.IndexAbandoned,
		}
		table := s.Relation(r.Index.Table)
		row.IndIsClustered, row.IndIsReplIdent = table.ClusteredOn == r.OID, table.ReplicaIndex == r.OID
		row.setKeys(s, r)
		add(row)
	}
}

// indexes is relations for indexes, given the columns that hold the OIDs of an index and of its table.
func (s *source) indexes(oidColumn, tableColumn string) iter.Seq[*catalog.Relation] {
	var candidates iter.Seq[*catalog.Relation]
	if s.keyedBy(tableColumn) {
		candidates = s.Dependents(oidOf(s.key))
	} else if s.keyedBy("tablename") {
		var found []*catalog.Relation
		for table := range s.relations("", "tablename") {
			found = slices.AppendSeq(found, s.Dependents(table.OID))
		}
		candidates = slices.Values(found)
	} else {
		candidates = s.relations(oidColumn, "indexname")
	}
	return func(yield func(*catalog.Relation) bool) {
		for r := range candidates {
			if r.Index != nil && !yield(r) {
				return
			}
		}
	}
}

type pgConstraint struct {
	OID                                                  oid
	ConName                                              name
	ConNamespace                                         oid
	ConType                                              char
	ConDeferrable, ConDeferred, ConValidated             bool
	ConRelID, ConTypID, ConIndID, ConParentID, ConFRelID oid
	ConFUpdType, ConFDelType, ConFMatchType              char
	ConIsLocal                                           bool
	ConInhCount                                          int16
	ConNoInherit                                         bool
	ConKey, ConFKey                                      []int16
	ConPFEqOp, ConPPEqOp, ConFFEqOp                      []oid
	ConFDelSetCols                                       []int16
	ConExclOp                                            []oid
	ConBin                                               *nodeTree
}

func listConstraints(s *source, add func(pgConstraint)) {
	defer listDomainChecks(s, add)
	for r := range s.constrainedTables() {
		for _, c := range r.Constraints {
			row := pgConstraint{
				OID: c.OID, ConName: name(c.Name), ConNamespace: r.Schema, ConType: char(c.Kind), ConValidated: !c.NotValid, ConRelID: r.OID,
				ConIndID: c.Index, ConFUpdType: ' ', ConFDelType: ' ', ConFMatchType: ' ', ConIsLocal: true,
				ConNoInherit: c.Kind != catalog.Check || c.NoInherit, ConBin: nonZero(nodeTree(c.Check)), ConKey: attnums(c.Columns),
			}
			if c.Parent != 0 {
				if row.ConIsLocal, row.ConInhCount, row.ConNoInherit = false, 1, false; c.Kind != catalog.Check {
					row.ConParentID = c.Parent
				}
			} else if c.Kind == catalog.ForeignKey && r.Partitioning != nil {
				row.ConNoInherit = false
			} else if donors := s.Donors(r, catalog.CheckLegacy(c.Name)); donors != nil {
				row.ConIsLocal, row.ConInhCount = !c.Inherited, int16(len(donors))
			}
			if c.Index != 0 {
				index := s.Relation(c.Index).Index
				row.ConDeferrable, row.ConDeferred = index.Deferrable, index.InitiallyDeferred
			}
			if c.Kind == catalog.Exclusion {
				row.setExclusion(s, s.Relation(c.Index))
			}
			if t := r.TriggerOf(&c); t != nil {
				row.ConDeferrable, row.ConDeferred = t.Deferrable, t.InitiallyDeferred
			}
			if c.Reference != nil {
				row.setReference(c.Reference)
			}
			add(row)
		}
	}
}

type pgAm struct {
	OID       oid
	AmName    name
	AmHandler regproc
	AmType    char
}

func listAccessMethods(s *source, add func(pgAm)) {
	for method := range s.AccessMethods() {
		add(pgAm{OID: method.OID, AmName: name(method.Name), AmType: char(method.Kind)})
	}
}
