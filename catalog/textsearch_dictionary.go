package catalog

import (
	"slices"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

// A dictionaryTemplate has its name in messages, its options as they are spelled there, and the one that must be given.
type dictionaryTemplate struct {
	noun     string
	options  []string
	required string
}

func templateOf(oid types.OID) dictionaryTemplate {
	switch oid {
	case SnowballTemplate:
		return dictionaryTemplate{"Snowball", []string{"Language", "StopWords"}, "Language"}
	case UnaccentTemplate:
		return dictionaryTemplate{"Unaccent", []string{"Rules"}, "Rules"}
	}
	return dictionaryTemplate{"simple dictionary", []string{"StopWords", "Accept"}, ""}
}

// Dictionary returns how a dictionary behaves, or what is wrong with its options.
func (o *SearchObject) Dictionary() (d tsearch.Dictionary, err error) {
	invalid := func(format string, args ...any) error { return pgerr.New(pgerr.InvalidParameterValue, format, args...) }
	template, given := templateOf(o.Template), map[string]bool{"": true}
	for _, option := range o.Options {
		i := slices.IndexFunc(template.options, func(known string) bool { return strings.ToLower(known) == option.Name })
		if i < 0 {
			return d, invalid(`unrecognized %s parameter: "%s"`, template.noun, option.Name)
		} else if given[template.options[i]] {
			return d, invalid("multiple %s parameters", template.options[i])
		}
		given[template.options[i]] = true
		if err := setDictionaryOption(&d, option); err != nil {
			return d, err
		}
	}
	if !given[template.required] {
		return d, invalid("missing %s parameter", template.required)
	}
	return d, nil
}

func setDictionaryOption(d *tsearch.Dictionary, option Option) error {
	switch option.Name {
	case "accept":
		accepts, ok := option.Bool()
		if d.Declines = !accepts; !ok {
			return pgerr.New(pgerr.SyntaxError, "accept requires a Boolean value")
		}
	case "stopwords":
		if d.Stops = option.Value == "english"; !d.Stops {
			return pgerr.Unsupported(`the list of stop words "%s"`, option.Value)
		}
	case "rules":
		if d.Unaccents = option.Value == "unaccent"; !d.Unaccents {
			return pgerr.Unsupported(`the file of unaccent rules "%s"`, option.Value)
		}
	default:
		language := strings.ToLower(option.Value)
		if d.Stems = language == "english"; language == "porter" {
			return pgerr.Unsupported("the stemmer porter")
		} else if err := refuseLanguage(language); err != nil || d.Stems {
			return err
		}
		return pgerr.New(pgerr.UndefinedObject, `no Snowball stemmer available for language "%s" and encoding "UTF8"`, option.Value)
	}
	return nil
}

// MissingSearchObject is the error for an OID that names nothing.
func MissingSearchObject(kind SearchKind, oid types.OID) error {
	return pgerr.New(pgerr.UndefinedObject, "%s with OID %d does not exist", kind, oid)
}

// Dictionary returns the behaviour of the dictionary with that OID.
func (s *Snapshot) Dictionary(oid types.OID) (tsearch.Dictionary, error) {
	if o := s.SearchObject(SearchDictionary, oid); o != nil {
		return o.Dictionary()
	}
	return tsearch.Dictionary{}, MissingSearchObject(SearchDictionary, oid)
}

// SearchMapping returns the behaviour of the configuration with that OID.
func (s *Snapshot) SearchMapping(oid types.OID) (*tsearch.Mapping, error) {
	o := s.SearchObject(SearchConfiguration, oid)
	if o == nil {
		return nil, MissingSearchObject(SearchConfiguration, oid)
	}
	mapping := new(tsearch.Mapping)
	for t, dictionaries := range o.Mapping {
		for _, dictionary := range dictionaries {
			d, err := s.Dictionary(dictionary)
			if err != nil {
				return nil, err
			}
			mapping[t] = append(mapping[t], d)
		}
	}
	return mapping, nil
}
