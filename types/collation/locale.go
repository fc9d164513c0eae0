package collation

import (
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/pgcalf/pgcalf/pgerr"
)

// Locale is how a collation behaves. The zero Locale is C.UTF-8.
type Locale struct {
	Collator Collator `json:",omitzero"`
	Ctype    Ctype    `json:",omitzero"`
}

// Libc returns the locale that the C library knows by a name such as en_US.UTF-8.
func Libc(name string) (_ Locale, ok bool) {
	if name == "C" || name == "POSIX" {
		return Locale{Ctype: ASCII}, true
	}
	name, codeset, hasCodeset := strings.Cut(name, ".")
	if hasCodeset && !strings.EqualFold(codeset, "UTF-8") && !strings.EqualFold(codeset, "UTF8") {
		return Locale{}, false
	}
	if name == "C" {
		return Locale{}, true
	}
	lang, country, _ := strings.Cut(name, "_")
	tag, err := language.Raw.Parse(name)
	if region, _ := tag.Region(); err != nil || tag.String() != lang+"-"+country || !region.IsCountry() {
		return Locale{}, false
	}
	specification := "libc:" + tableOf(tag)
	if name == "en_CA" || slices.Contains([]string{"da", "et", "mt", "nb", "nn", "tr", "uk"}, lang) {
		specification += "-u-kf-upper"
	}
	locale := Locale{Collator: intern(specification, Version)}
	if isTurkic(tag) {
		locale.Ctype = Turkish
	}
	return locale, true
}

func isTurkic(tag language.Tag) bool {
	base, _, _ := tag.Raw()
	return base.String() == "tr" || base.String() == "az"
}

func hasTable(name string) bool {
	return slices.ContainsFunc(collate.Supported(), func(tag language.Tag) bool { return tag.String() == name })
}

// tableOf names the table that orders a language.
func tableOf(tag language.Tag) string {
	base, _, region := tag.Raw()
	script, _ := tag.Script()
	switch lang := base.String(); lang {
	case "en":
	case "no", "nb": // x/text finds no table by these names.
		return "nn"
	default:
		for _, name := range []string{lang + "-" + region.String(), lang + "-" + script.String(), lang} {
			if hasTable(name) {
				return name
			}
		}
	}
	return "und"
}

// icuSettings has the values of each keyword that are built. The first changes nothing.
var icuSettings = map[string][]string{
	"ka": {"noignore", "shifted"},
	"kb": {"", "false", "true"},
	"kc": {"false"},
	"kf": {"", "false", "lower", "upper"},
	"kk": {"false", "true"},
	"kn": {"false", "true"},
	"ks": {"level3", "level1", "level2", "level4", "identic"},
	"kv": {"punct"},
	"kr": {},
	"va": {},
}

// ICU returns the locale that ICU knows by a name such as de-u-co-phonebk, and the standard form of the name.
func ICU(name string) (_ Locale, standard string, _ error) {
	if strings.Contains(name, "@") {
		return Locale{}, "", pgerr.Unsupported("an ICU locale with keywords after @").WithHint("Use a language tag, such as und-u-kn.")
	}
	bare, _, _ := strings.Cut(name, ".")
	if bare == "" || bare == "root" {
		bare = "und"
	}
	tag, err := language.Raw.Parse(bare)
	if err != nil {
		return Locale{}, "", pgerr.New(pgerr.InvalidParameterValue, `could not convert locale name "%s" to language tag`, name)
	}
	specification, err := specify(tag)
	if err != nil {
		return Locale{}, "", err
	}
	locale := Locale{intern("icu:"+specification, Version), Full}
	if isTurkic(tag) {
		locale.Ctype = FullTurkish
	}
	return locale, strings.ReplaceAll(tag.String(), "-true", ""), nil
}

// specify reduces a tag to its table and the keywords that change the order.
func specify(tag language.Tag) (string, error) {
	table, given := tableOf(tag), keywords(tag)
	var kept []string
	if kind := given["co"]; hasTable(table + "-u-co-" + kind) {
		kept = append(kept, "co", kind)
	} else if kind != "" && kind != "standard" && (table != "zh" || kind != "pinyin") {
		return "", pgerr.Unsupported("the ICU setting co-%s for this language", kind)
	}
	if given["kf"] == "" && (table == "da" || table == "mt") {
		given["kf"] = "upper"
	}
	if given["kb"] == "" && table == "fr-CA" {
		given["kb"] = "true"
	}
	for _, key := range []string{"ka", "kb", "kc", "kf", "kk", "kn", "kr", "ks", "kv", "va"} {
		value, ok := given[key]
		if place := slices.Index(icuSettings[key], value); ok && place < 0 {
			return "", pgerr.Unsupported("the ICU setting %s-%s", key, value)
		} else if place > 0 {
			kept = append(kept, key, value)
		}
	}
	if kept == nil {
		return table, nil
	}
	return table + "-u-" + strings.Join(kept, "-"), nil
}

// keywords returns the settings of a tag. One without a value is true.
func keywords(tag language.Tag) map[string]string {
	given, key := map[string]string{}, ""
	extension, _ := tag.Extension('u')
	for _, token := range extension.Tokens() {
		if len(token) == 2 {
			key, token = token, "true"
		}
		given[key] = token
	}
	return given
}
