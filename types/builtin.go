package types

// The built-in scalar types. Dates count days, and times and timestamps microseconds, as in
// PostgreSQL (from 2000-01-01). OIDs are held as int64, so they order as unsigned.
var (
	Bool    = scalar(16, 1000, "bool", "boolean", KindBool, 1, CategoryBoolean, preferred, boolIO{})
	Int2    = scalar(21, 1005, "int2", "smallint", KindInt16, 2, CategoryNumeric, ordinary, &intIO{"smallint", 2})
	Int4    = scalar(23, 1007, "int4", "integer", KindInt32, 4, CategoryNumeric, ordinary, &intIO{"integer", 4})
	Int8    = scalar(20, 1016, "int8", "bigint", KindInt64, 8, CategoryNumeric, ordinary, &intIO{"bigint", 8})
	Float4  = scalar(700, 1021, "float4", "real", KindFloat32, 4, CategoryNumeric, ordinary, &floatIO{"real", 32, Float4Digits})
	Float8  = scalar(701, 1022, "float8", "double precision", KindFloat64, 8, CategoryNumeric, preferred, &floatIO{"double precision", 64, Float8Digits})
	Numeric = scalar(1700, 1231, "numeric", "numeric", KindNumeric, -1, CategoryNumeric, ordinary, numericIO{})

	Text    = scalar(25, 1009, "text", "text", KindBytes, -1, CategoryString, preferred, textIO{})
	Varchar = scalar(1043, 1015, "varchar", "character varying", KindBytes, -1, CategoryString, ordinary, textIO{})
	Bpchar  = scalar(1042, 1014, "bpchar", "character", KindBytes, -1, CategoryString, ordinary, bpcharIO{})
	Name    = scalar(19, 1003, "name", "name", KindBytes, 64, CategoryString, ordinary, nameIO{})
	Char    = scalar(18, 1002, "char", `"char"`, KindBytes, 1, CategoryInternal, ordinary, charIO{})
	Bytea   = scalar(17, 1001, "bytea", "bytea", KindBytes, -1, CategoryUser, ordinary, byteaIO{})

	// Refcursor is the name of a cursor.
	Refcursor = scalar(1790, 2201, "refcursor", "refcursor", KindBytes, -1, CategoryUser, ordinary, textIO{})

	Date        = scalar(1082, 1182, "date", "date", KindInt32, 4, CategoryDateTime, ordinary, dateIO{})
	Time        = scalar(1083, 1183, "time", "time without time zone", KindInt64, 8, CategoryDateTime, ordinary, timeIO{})
	Timetz      = scalar(1266, 1270, "timetz", "time with time zone", KindInt64, 12, CategoryDateTime, ordinary, timetzIO{})
	Timestamp   = scalar(1114, 1115, "timestamp", "timestamp without time zone", KindInt64, 8, CategoryDateTime, ordinary, timestampIO{})
	Timestamptz = scalar(1184, 1185, "timestamptz", "timestamp with time zone", KindInt64, 8, CategoryDateTime, preferred, timestampIO{withZone: true})
	Interval    = scalar(1186, 1187, "interval", "interval", KindBytes, 16, CategoryTimespan, preferred, intervalIO{})

	Oid          = scalar(26, 1028, "oid", "oid", KindInt64, 4, CategoryNumeric, preferred, oidIO{})
	Regclass     = objectType(2205, 2210, "regclass")
	Regtype      = objectType(2206, 2211, "regtype")
	Regrole      = objectType(4096, 4097, "regrole")
	Regnamespace = objectType(4089, 4090, "regnamespace")
	Regcollation = objectType(4191, 4192, "regcollation")
	Regprocedure = objectType(2202, 2207, "regprocedure")
	Regoper      = objectType(2203, 2208, "regoper")
	Regoperator  = objectType(2204, 2209, "regoperator")
	Regproc      = objectType(24, 1008, "regproc")
)

// The pseudo-types. Unknown is the type of a quoted literal until its context gives it one.
var (
	Unknown               = &Type{OID: 705, Name: "unknown", SQLName: "unknown", Kind: KindBytes, Length: -2, Category: CategoryUnknown, IO: textIO{}}
	Void                  = pseudo(2278, "void")
	Record                = recordType()
	Trigger               = pseudo(2279, "trigger")
	Any                   = pseudo(2276, "any")
	AnyElement            = pseudo(2283, "anyelement")
	AnyArray              = pseudo(2277, "anyarray")
	AnyNonArray           = pseudo(2776, "anynonarray")
	AnyEnum               = pseudo(3500, "anyenum")
	AnyCompatible         = pseudo(5077, "anycompatible")
	AnyCompatibleArray    = pseudo(5078, "anycompatiblearray")
	AnyCompatibleNonArray = pseudo(5079, "anycompatiblenonarray")
)

const preferred, ordinary = true, false

func scalar(oid, arrayOID OID, name, sqlName string, kind Kind, length int16, category Category, isPreferred bool, io IO) *Type {
	t := &Type{OID: oid, Name: name, SQLName: sqlName, Kind: kind, Length: length, Category: category, Preferred: isPreferred, IO: io}
	t.Array = &Type{OID: arrayOID, Name: "_" + name, SQLName: sqlName + "[]", Kind: KindBytes, Length: -1, Category: CategoryArray, Elem: t, IO: arrayIO{t}}
	return t
}

func pseudo(oid OID, name string) *Type {
	return &Type{OID: oid, Name: name, SQLName: name, Kind: KindBytes, Length: 4, Category: CategoryPseudo, IO: pseudoIO{name: name}}
}

var builtins = withArrays(
	Bool, Int2, Int4, Int8, Float4, Float8, Numeric,
	Text, Varchar, Bpchar, Name, Char, Bytea, Refcursor,
	Date, Time, Timetz, Timestamp, Timestamptz, Interval,
	Oid, Regclass, Regtype, Regnamespace, Regrole, Regcollation, Regproc, Regprocedure, Regoper, Regoperator, LSN, Xid, Xid8, Cid, Tid,
	UUID, Bit, Varbit, Inet, Cidr, JSON, JSONB, JSONPath, TSVector, TSQuery, Regconfig, Regdictionary,
	Int4Range, Int8Range, NumRange, TsRange, TstzRange, DateRange,
	Int4Range.Ranges.Multirange, Int8Range.Ranges.Multirange, NumRange.Ranges.Multirange,
	TsRange.Ranges.Multirange, TstzRange.Ranges.Multirange, DateRange.Ranges.Multirange,
	AnyRange, AnyMultirange, AnyCompatibleRange, AnyCompatibleMultirange,
	Int2Vector, OidVector, Aclitem, NodeTree,
	Unknown, Void, Record, Trigger, Any, AnyElement, AnyArray, AnyNonArray, AnyEnum, AnyCompatible, AnyCompatibleArray, AnyCompatibleNonArray,
)

func withArrays(list ...*Type) []*Type {
	for _, t := range list {
		if t.Array != nil {
			list = append(list, t.Array)
		}
	}
	return list
}

// Builtins lists every built-in type. The caller must not change the list.
func Builtins() []*Type { return builtins }

var builtinsByOID, builtinsByName = func() (map[OID]*Type, map[string]*Type) {
	byOID, byName := make(map[OID]*Type, len(builtins)), make(map[string]*Type, len(builtins))
	for _, t := range builtins {
		byOID[t.OID], byName[t.Name] = t, t
	}
	for _, t := range extensionTypes {
		byOID[t.OID] = t
	}
	return byOID, byName
}()

// ByOID returns the type with that OID that is built in or an extension's, or nil.
func ByOID(oid OID) *Type { return builtinsByOID[oid] }

// ByName returns the built-in type with that pg_type.typname, or nil.
func ByName(name string) *Type { return builtinsByName[name] }
