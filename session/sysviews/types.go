package sysviews

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// The OIDs of the language of built-in functions.
const (
	internalLanguage = catalog.InternalLanguageOID
)

// typeCatalogs describe the built-in types and functions.
func typeCatalogs() []definition {
	return []definition{
		declare(1247, "pg_type", listTypes),
		declare(3501, "pg_enum", listLabels),
		declare(3541, "pg_range", listRanges),
		declare(1255, "pg_proc", listProcs),
		declare(3456, "pg_collation", listCollations),
		declare(2612, "pg_language", listLanguages),
	}
}

type pgType struct {
	OID                                      oid
	TypName                                  name
	TypNamespace, TypOwner                   oid
	TypLen                                   int16
	TypByVal                                 bool
	TypType, TypCategory                     char
	TypIsPreferred, TypIsDefined             bool
	TypDelim                                 char
	TypRelID                                 oid
	TypSubscript                             regproc
	TypElem, TypArray                        oid
	TypInput, TypOutput, TypReceive, TypSend regproc
	TypModIn, TypModOut, TypAnalyze          regproc
	TypAlign, TypStorage                     char
	TypNotNull                               bool
	TypBaseType                              oid
	TypTypmod, TypNDims                      int32
	TypCollation                             oid
	TypDefaultBin                            *nodeTree
	TypDefault                               *string
	TypACL                                   []aclitem
}

func listTypes(s *source, add func(pgType)) {
	for t := range s.types() {
		row := pgType{
			OID: t.OID, TypName: name(t.Name), TypNamespace: catalog.SystemSchemaOID, TypOwner: catalog.SuperuserOID,
			TypLen: t.Length, TypByVal: byValue(t), TypType: 'b', TypCategory: char(t.Category), TypIsPreferred: t.Preferred,
			TypIsDefined: true, TypDelim: ',', TypElem: typeOID(t.Elem), TypArray: typeOID(t.Array), TypAlign: alignment(t),
			TypStorage: char(catalog.DefaultStrategy(t)), TypTypmod: types.NoTypmod, TypCollation: t.Collation().OID,
		}
		switch {
		case t.Category == types.CategoryPseudo || t == types.Unknown:
			row.TypType = 'p'
		case t.IsRange():
			row.TypType = 'r'
		case t.IsMultirange():
			row.TypType = 'm'
		}
		if row.TypACL = s.typeACL(t); t.Definer != 0 {
			s.describeDefined(&row, t)
		}
		add(row)
	}
}

func typeOID(t *types.Type) oid {
	if t == nil {
		return 0
	}
	return t.OID
}

func byValue(t *types.Type) bool { return t.Length > 0 && t.Length <= 8 && t != types.Tid }

func alignment(t *types.Type) char {
	switch {
	case t.Ranges != nil:
		return alignment(t.Ranges.Subtype)
	case t.Length == 8 || t.Length == 16 && t != types.UUID || t.Elem != nil && alignment(t.Elem) == 'd':
		return 'd'
	case t.Length == 2 || t == types.Tid:
		return 's'
	case t.Length == 4 || t.Length == -1:
		return 'i'
	}
	return 'c'
}

type pgProc struct {
	OID                                             oid
	ProName                                         name
	ProNamespace, ProOwner, ProLang                 oid
	ProCost, ProRows                                float32
	ProVariadic                                     oid
	ProSupport                                      regproc
	ProKind                                         char
	ProSecDef, ProLeakproof, ProIsStrict, ProRetSet bool
	ProVolatile, ProParallel                        char
	ProNArgs, ProNArgDefaults                       int16
	ProRetType                                      oid
	ProArgTypes                                     oidvector
	ProAllArgTypes                                  []oid
	ProArgModes                                     []char
	ProArgNames                                     []string
	ProArgDefaults                                  *nodeTree
	ProTrfTypes                                     []oid
	ProSrc                                          string
	ProBin                                          *string
	ProSQLBody                                      *nodeTree
	ProConfig                                       []string
	ProACL                                          []aclitem
}

// funcs returns the functions that can match the key.
func (s *source) funcs() []*expr.Func {
	if s.keyedBy("proname") {
		return Registry().Funcs(s.key.Str)
	}
	if !s.keyedBy("oid") {
		return Registry().All().Funcs
	}
	if f := funcByOID(oidOf(s.key)); f != nil {
		return []*expr.Func{f}
	}
	return nil
}

func listProcs(s *source, add func(pgProc)) {
	for _, f := range s.funcs() {
		if f.OID == 0 {
			continue
		}
		row := pgProc{
			OID: f.OID, ProName: name(f.Name), ProNamespace: catalog.SystemSchemaOID, ProOwner: catalog.SuperuserOID,
			ProLang: internalLanguage, ProCost: 1, ProKind: 'f', ProIsStrict: f.Strict, ProVolatile: char("isv"[f.Volatility]),
			ProParallel: 's', ProNArgs: int16(len(f.Args)), ProRetType: f.Result.OID, ProSrc: f.Name,
		}
		for _, arg := range f.Args {
			row.ProArgTypes = append(row.ProArgTypes, arg.OID)
		}
		if f.Variadic {
			row.ProVariadic = f.Args[len(f.Args)-1].OID
		}
		if row.ProNArgDefaults, row.ProArgNames = int16(len(f.Defaults)), f.ArgNames; f.Gathers {
			row.ProVariadic = f.Args[len(f.Args)-1].Elem.OID
		}
		if f.Aggregate != nil {
			row.ProKind, row.ProIsStrict = 'a', false
		}
		if f.Window != 0 {
			row.ProKind = 'w'
		}
		if f.NewRows != nil {
			row.ProRetSet, row.ProRows = true, 1000
		}
		if row.ProACL = s.storedACL(s.SecurableFunction(f.OID, f.Name)); f.LeaderOnly {
			row.ProParallel = 'r'
		}
		add(row)
	}
	for f := range s.routines() {
		row := routineRow(f)
		row.ProACL = s.storedACL(catalog.SecurableOf(f))
		add(row)
	}
}

func funcByOID(id oid) *expr.Func {
	if id == 0 || id >= catalog.FirstUserOID {
		return nil
	}
	all := Registry().All().Funcs
	if i := slices.IndexFunc(all, func(f *expr.Func) bool { return f.OID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

type pgLanguage struct {
	OID                                    oid
	LanName                                name
	LanOwner                               oid
	LanIsPL, LanPLTrusted                  bool
	LanPLCallFOID, LanInline, LanValidator oid
	LanACL                                 []aclitem
}

func listLanguages(s *source, add func(pgLanguage)) {
	add(pgLanguage{OID: internalLanguage, LanName: "internal", LanOwner: catalog.SuperuserOID})
	add(pgLanguage{OID: cLanguage, LanName: "c", LanOwner: catalog.SuperuserOID})
	add(pgLanguage{OID: sqlLanguage, LanName: "sql", LanOwner: catalog.SuperuserOID, LanPLTrusted: true, LanACL: s.storedACL(catalog.SecurableLanguage("sql"))})
	add(pgLanguage{OID: plpgsqlLanguage, LanName: "plpgsql", LanOwner: catalog.SuperuserOID, LanIsPL: true, LanPLTrusted: true, LanACL: s.storedACL(catalog.SecurableLanguage("plpgsql"))})
}
