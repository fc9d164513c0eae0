package catalog

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch/token"
)

// SearchKind is the catalog that lists an object of text search.
type SearchKind types.OID

// The kinds. DDL makes only dictionaries and configurations.
const (
	SearchDictionary    SearchKind = 3600
	SearchParser        SearchKind = 3601
	SearchConfiguration SearchKind = 3602
	SearchTemplate      SearchKind = 3764
)

// The predefined objects that code names.
const (
	DefaultParser      types.OID = 3722
	SimpleTemplate     types.OID = 3727
	SnowballTemplate   types.OID = 12347
	UnaccentTemplate   types.OID = 16300
	UnaccentDictionary types.OID = 16301
)

func (k SearchKind) String() string {
	switch k {
	case SearchDictionary:
		return "text search dictionary"
	case SearchParser:
		return "text search parser"
	case SearchConfiguration:
		return "text search configuration"
	}
	return "text search template"
}

// SearchKindOf returns the kind that regconfig or regdictionary names, or 0 for another type.
func SearchKindOf(regType *types.Type) SearchKind {
	switch regType {
	case types.Regconfig:
		return SearchConfiguration
	case types.Regdictionary:
		return SearchDictionary
	}
	return 0
}

// SearchObject is an object of text search. It is immutable: DDL replaces it with a changed copy.
type SearchObject struct {
	OID, Schema, Owner types.OID
	Name               string
	Kind               SearchKind

	Template types.OID                  `json:",omitempty"` // of a dictionary
	Options  []Option                   `json:",omitempty"` // likewise
	Mapping  map[token.Type][]types.OID `json:",omitempty"` // the dictionaries of a configuration

	Comment   string    `json:"-"` // of one that is predefined
	Extension types.OID `json:"-"` // that has it as a member
}

// ID returns the OID.
func (o *SearchObject) ID() types.OID { return o.OID }

func (o *SearchObject) name() name {
	return name{class: searchClass, schema: o.Schema, text: o.Name, table: types.OID(o.Kind)}
}

// Parts lists a dictionary's template, or a configuration's dictionaries.
func (o *SearchObject) Parts() (parts []types.OID) {
	if o.Template != 0 {
		return []types.OID{o.Template}
	}
	for _, dictionaries := range o.Mapping {
		parts = append(parts, dictionaries...)
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

func (o *SearchObject) references() []types.OID {
	references := []types.OID{o.Schema}
	for _, part := range o.Parts() {
		references = AppendSearchObject(references, part)
	}
	return references
}

// AppendSearchObject adds to an object's references what keeps an object of text search in being, unless that is built in.
func AppendSearchObject(references []types.OID, oid types.OID) []types.OID {
	if oid == UnaccentTemplate || oid == UnaccentDictionary {
		oid = types.UnaccentExtension
	}
	if oid < FirstUserOID || slices.Contains(references, oid) {
		return references
	}
	return append(references, oid)
}

// predefinedSearch are in no snapshot, so that nothing pays for them until it names one.
var predefinedSearch = sync.OnceValue(func() []*SearchObject {
	const simple, stem types.OID = 3765, 12360
	mapping := func(words types.OID) map[token.Type][]types.OID {
		m := map[token.Type][]types.OID{}
		for t := token.ASCIIWord; t <= token.Last; t++ {
			switch t {
			case token.Blank, token.Tag, token.Protocol, token.Entity:
			case token.ASCIIWord, token.Word, token.ASCIIHWord, token.HWord, token.ASCIIPart, token.Part:
				m[t] = []types.OID{words}
			default:
				m[t] = []types.OID{simple}
			}
		}
		return m
	}
	list := []*SearchObject{
		{OID: DefaultParser, Kind: SearchParser, Name: "default", Comment: "default word parser"},
		{OID: SimpleTemplate, Kind: SearchTemplate, Name: "simple", Comment: "simple dictionary: just lower case and check for stopword"},
		{OID: SnowballTemplate, Kind: SearchTemplate, Name: "snowball", Comment: "snowball stemmer"},
		{OID: simple, Kind: SearchDictionary, Name: "simple", Template: SimpleTemplate, Comment: "simple dictionary: just lower case and check for stopword"},
		{
			OID: stem, Kind: SearchDictionary, Name: "english_stem", Template: SnowballTemplate, Comment: "snowball stemmer for english language",
			Options: []Option{{Name: "language", Value: "english"}, {Name: "stopwords", Value: "english"}},
		},
		{OID: 3748, Kind: SearchConfiguration, Name: "simple", Mapping: mapping(simple), Comment: "simple configuration"},
		{OID: 12361, Kind: SearchConfiguration, Name: "english", Mapping: mapping(stem), Comment: "configuration for english language"},
		{OID: UnaccentTemplate, Kind: SearchTemplate, Name: "unaccent", Extension: types.UnaccentExtension},
		{
			OID: UnaccentDictionary, Kind: SearchDictionary, Name: "unaccent", Template: UnaccentTemplate, Extension: types.UnaccentExtension,
			Options: []Option{{Name: "rules", Value: "unaccent"}},
		},
	}
	for _, o := range list {
		o.Schema, o.Owner = SystemSchemaOID, SuperuserOID
	}
	return list
})

// PredefinedSearchObjects yields those that are built in, and those of the extensions that a snapshot has. That may be nil.
func (s *Snapshot) PredefinedSearchObjects(yield func(*SearchObject) bool) {
	for _, o := range predefinedSearch() {
		if o.Extension != 0 {
			if s == nil || s.Extension(o.Extension) == nil {
				continue
			}
			o = new(*o)
			o.Schema = s.Extension(o.Extension).Schema
		}
		if !yield(o) {
			return
		}
	}
}

// SearchObjects yields all of a kind.
func (s *Snapshot) SearchObjects(kind SearchKind) iter.Seq[*SearchObject] {
	all := slices.AppendSeq(slices.Collect(s.PredefinedSearchObjects), ofClass[*SearchObject](s, searchClass))
	return slices.Values(slices.DeleteFunc(all, func(o *SearchObject) bool { return o.Kind != kind }))
}

// SearchObject returns the object of a kind with that OID. A nil snapshot has those that are built in.
func (s *Snapshot) SearchObject(kind SearchKind, oid types.OID) *SearchObject {
	if s != nil && oid >= FirstUserOID {
		if o := byOID[*SearchObject](s, oid); o != nil && o.Kind == kind {
			return o
		}
		return nil
	}
	for o := range s.PredefinedSearchObjects {
		if o.OID == oid && o.Kind == kind {
			return o
		}
	}
	return nil
}

// SearchObjectByName returns a schema's object of a kind with that name.
func (s *Snapshot) SearchObjectByName(kind SearchKind, schema types.OID, text string) *SearchObject {
	wanted := (&SearchObject{Kind: kind, Schema: schema, Name: text}).name()
	for o := range s.PredefinedSearchObjects {
		if o.name() == wanted {
			return o
		}
	}
	return byName[*SearchObject](s, wanted)
}

// otherLanguages are those of PostgreSQL's other stemmers.
const otherLanguages = `arabic armenian basque catalan danish dutch finnish french german greek hindi hungarian indonesian irish
	italian lithuanian nepali norwegian portuguese romanian russian serbian spanish swedish tamil turkish yiddish`

func refuseLanguage(name string) error {
	if slices.Contains(strings.Fields(otherLanguages), name) {
		return pgerr.Unsupported("text search in the language %s", name).WithHint("The configurations english and simple are built in.")
	}
	return nil
}

// FindSearchObject resolves a name, through the search path if schema is "". That leaves out the temporary schema.
func (s *Snapshot) FindSearchObject(kind SearchKind, searchPath []string, schema, text string) (*SearchObject, error) {
	for found := range s.schemasFor(searchPath, schema) {
		if o := s.SearchObjectByName(kind, found.OID, text); o != nil && (schema != "" || found.OID != s.temporary) {
			return o, nil
		}
	}
	if schema == "" || schema == SystemSchema {
		language, isStemmer := strings.CutSuffix(text, "_stem")
		if err := refuseLanguage(language); err != nil && (kind == SearchConfiguration && !isStemmer || kind == SearchDictionary && isStemmer) {
			return nil, err
		}
		if kind == SearchTemplate && (text == "ispell" || text == "synonym" || text == "thesaurus") {
			return nil, pgerr.Unsupported("the text search template %s", text)
		}
	}
	if schema != "" {
		text = schema + "." + text
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, kind, text)
}

// SearchObjectName spells a name, with its schema if the search path does not find it.
func (s *Snapshot) SearchObjectName(searchPath []string, o *SearchObject) (spelled string, visible bool) {
	if found, _ := s.FindSearchObject(o.Kind, searchPath, "", o.Name); found != nil && found.OID == o.OID {
		return types.QuoteIdentifier(o.Name), true
	}
	return types.QuoteIdentifier(s.schemaName(o.Schema)) + "." + types.QuoteIdentifier(o.Name), false
}
