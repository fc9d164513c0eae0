package catalog

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/collation"
)

// Provider is pg_collation.collprovider.
type Provider byte

// The providers.
const (
	DefaultProvider Provider = 'd'
	Libc            Provider = 'c'
	ICU             Provider = 'i'
)

// String names the provider of a locale as SQL does.
func (p Provider) String() string {
	if p == ICU {
		return "icu"
	}
	return "libc"
}

// NamedLocale reads the name of a locale of the C library, or of one of ICU's followed by -x-icu.
func NamedLocale(name string) (names LocaleNames, err error) {
	if tag, ok := strings.CutSuffix(name, "-x-icu"); ok {
		names.Collate, names.Ctype = DefaultLocale, DefaultLocale
		_, names.ICULocale, err = collation.ICU(tag)
		return names, err
	}
	if _, ok := collation.Libc(name); !ok {
		return names, pgerr.New(pgerr.InvalidParameterValue, `invalid locale name "%s"`, name)
	}
	return LocaleNames{Collate: name, Ctype: name}, nil
}

// LocaleNames says how a collation or a database behaves. An ICULocale overrides the others.
type LocaleNames struct {
	Collate, Ctype string
	ICULocale      string `json:",omitempty"`
}

// Provider returns the provider of the locale.
func (n LocaleNames) Provider() Provider {
	if n.ICULocale != "" {
		return ICU
	}
	return Libc
}

// Bytewise reports whether the locale orders text by its bytes.
func (n LocaleNames) Bytewise() bool {
	language, _, _ := strings.Cut(n.Collate, ".")
	return n.ICULocale == "" && (language == "" || language == "C" || language == "POSIX")
}

// Locale returns the behaviour of names that have been checked.
func (n LocaleNames) Locale() collation.Locale {
	if n.ICULocale != "" {
		locale, _, _ := collation.ICU(n.ICULocale)
		return locale
	}
	order, _ := collation.Libc(n.Collate)
	classes, _ := collation.Libc(n.Ctype)
	return collation.Locale{Collator: order.Collator, Ctype: classes.Ctype}
}

// Collation is a row of pg_collation. It is immutable: DDL replaces it with a changed copy.
type Collation struct {
	OID    types.OID
	Schema types.OID
	Name   string
	Owner  types.OID
	LocaleNames
	AnyEncoding bool `json:",omitempty"`
}

// ID returns the OID.
func (c *Collation) ID() types.OID           { return c.OID }
func (c *Collation) name() name              { return name{class: collationClass, schema: c.Schema, text: c.Name} }
func (c *Collation) references() []types.OID { return []types.OID{c.Schema} }

// Use returns the collation as a column or a type keeps it.
func (c *Collation) Use() types.Collation {
	if c.OID == types.DefaultCollation {
		return types.Collation{OID: c.OID}
	}
	return types.Collation{OID: c.OID, Locale: c.Locale()}
}

// UndefinedCollation is the error for a name that no collation has.
func UndefinedCollation(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
}

// predefinedLocales each give collations their names. A place in it gives their OIDs, so add only at the end.
const predefinedLocales = `en_US en_GB en_AU en_CA en_IE en_IN en_NZ en_SG en_ZA af_ZA ar_EG ar_SA az_AZ be_BY bg_BG bn_BD
	bs_BA ca_ES cs_CZ cy_GB da_DK de_DE de_AT de_CH el_GR es_ES es_AR es_CL es_CO es_MX es_US et_EE eu_ES fa_IR fi_FI fo_FO
	fr_FR fr_BE fr_CA fr_CH ga_IE gl_ES gu_IN he_IL hi_IN hr_HR hu_HU hy_AM id_ID is_IS it_IT it_CH ja_JP ka_GE kk_KZ km_KH
	kn_IN ko_KR lt_LT lv_LV mk_MK ml_IN mr_IN ms_MY mt_MT nb_NO nl_NL nl_BE nn_NO pa_IN pl_PL pt_PT pt_BR ro_RO ru_RU si_LK
	sk_SK sl_SI sq_AL sr_RS sv_SE sv_FI sw_KE ta_IN te_IN th_TH tr_TR uk_UA ur_PK vi_VN zh_CN zh_HK zh_TW`

// predefined lists the collations of pg_catalog by OID. They are in no snapshot, so that nothing pays for them until it names one.
var predefined = sync.OnceValue(func() (list []*Collation) {
	const firstOID, namesPerLocale = 15500, 5
	add := func(oid types.OID, name string, names LocaleNames) {
		anyEncoding := names.ICULocale != "" || oid <= 951
		list = append(list, &Collation{oid, SystemSchemaOID, name, SuperuserOID, names, anyEncoding})
	}
	libc := func(name string) LocaleNames { return LocaleNames{Collate: name, Ctype: name} }
	add(types.DefaultCollation, "default", LocaleNames{})
	add(types.CCollation, "C", libc("C"))
	add(951, "POSIX", libc("POSIX"))
	add(962, "ucs_basic", libc("C"))
	add(963, "unicode", LocaleNames{ICULocale: "und"})
	add(12344, "C.utf8", libc("C.utf8"))
	add(firstOID-2, "C.UTF-8", libc("C.UTF-8"))
	add(firstOID-1, "und-x-icu", LocaleNames{ICULocale: "und"})
	previous := ""
	for i, locale := range strings.Fields(predefinedLocales) {
		oid, tag := types.OID(firstOID+namesPerLocale*i), strings.ReplaceAll(locale, "_", "-")
		add(oid, locale, libc(locale+".utf8"))
		add(oid+1, locale+".utf8", libc(locale+".utf8"))
		add(oid+2, locale+".UTF-8", libc(locale+".UTF-8"))
		add(oid+3, tag+"-x-icu", LocaleNames{ICULocale: tag})
		if language, _, _ := strings.Cut(locale, "_"); language != previous {
			add(oid+4, language+"-x-icu", LocaleNames{ICULocale: language})
			previous = language
		}
	}
	return list
})

func findPredefined(match func(*Collation) bool) *Collation {
	if i := slices.IndexFunc(predefined(), match); i >= 0 {
		return predefined()[i]
	}
	return nil
}

// Collations yields every collation.
func (s *Snapshot) Collations() iter.Seq[*Collation] {
	return slices.Values(slices.AppendSeq(slices.Clip(predefined()), All[*Collation](s)))
}

// Collation returns the collation with that OID.
func (s *Snapshot) Collation(oid types.OID) *Collation {
	if oid < FirstUserOID {
		return findPredefined(func(c *Collation) bool { return c.OID == oid })
	}
	return byOID[*Collation](s, oid)
}

// CollationByName returns a schema's collation with that name.
func (s *Snapshot) CollationByName(schema types.OID, text string) *Collation {
	if found := byName[*Collation](s, name{class: collationClass, schema: schema, text: text}); found != nil || schema != SystemSchemaOID {
		return found
	}
	return findPredefined(func(c *Collation) bool { return c.Name == text })
}

// FindCollation resolves a collation's name, through the search path if schema is "". That leaves out the temporary schema.
func (s *Snapshot) FindCollation(searchPath []string, schema, text string) *Collation {
	for found := range s.schemasFor(searchPath, schema) {
		if c := s.CollationByName(found.OID, text); c != nil && (schema != "" || found.OID != s.temporary) {
			return c
		}
	}
	return nil
}

// DefaultLocale is how the database's default collation behaves.
func (s *Snapshot) DefaultLocale() collation.Locale { return s.locale }

// InLocale returns the snapshot for a database with that default collation.
func (s *Snapshot) InLocale(names LocaleNames) *Snapshot {
	localized := *s
	localized.locale = names.Locale()
	return &localized
}

// EffectiveCollation is pg_attribute.attcollation.
func (c Column) EffectiveCollation() types.Collation {
	if c.Collation.OID != 0 {
		return c.Collation
	}
	return c.Type.Collation()
}

// AppendCollation adds a collation to an object's references, if DDL made it.
func AppendCollation(references []types.OID, c types.OID) []types.OID {
	if c < FirstUserOID || slices.Contains(references, c) {
		return references
	}
	return append(references, c)
}
