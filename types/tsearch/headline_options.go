package tsearch

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

// HeadlineOptions are those of ts_headline.
type HeadlineOptions struct {
	minWords, maxWords, shortWord, maxFragments int
	start, stop, delimiter                      string
	whole                                       bool
}

// ParseHeadlineOptions reads a list of name=value.
func ParseHeadlineOptions(text string) (HeadlineOptions, error) {
	o := HeadlineOptions{minWords: 15, maxWords: 35, shortWord: 3, start: "<b>", stop: "</b>", delimiter: " ... "}
	l := lexer{rest: text}
	for l.more() {
		if l.take(",") {
			continue
		}
		name, named := l.optionPart("=")
		assigned := l.more() && l.take("=") && l.more()
		value, valued := l.optionPart(",")
		if !named || !assigned || !valued {
			return o, pgerr.New(pgerr.SyntaxError, `invalid parameter list format: "%s"`, text)
		}
		if err := o.set(name, value); err != nil {
			return o, err
		}
	}
	var fault string
	switch {
	case o.whole:
		return o, nil
	case o.minWords >= o.maxWords:
		fault = "MinWords should be less than MaxWords"
	case o.minWords <= 0:
		fault = "MinWords should be positive"
	case o.shortWord < 0:
		fault = "ShortWord should be >= 0"
	case o.maxFragments < 0:
		fault = "MaxFragments should be >= 0"
	default:
		return o, nil
	}
	return o, pgerr.New(pgerr.InvalidParameterValue, "%s", fault)
}

// optionPart reads a name or a value: one in quotes, or up to a space or a delimiter.
func (l *lexer) optionPart(delimiter string) (part string, ok bool) {
	if l.rest == "" {
		return "", false
	}
	if strings.HasPrefix(l.rest, "E'") {
		l.rest = l.rest[1:]
	}
	quote := l.rest[:1]
	if quote != `"` && quote != "'" {
		end := 1 + strings.IndexAny(l.rest[1:]+" ", delimiter+" \t\r\n")
		part, l.rest = l.rest[:end], l.rest[end:]
		return part, true
	}
	var out []byte
	for l.rest = l.rest[1:]; l.rest != ""; out, l.rest = append(out, l.rest[0]), l.rest[1:] {
		if strings.HasPrefix(l.rest, quote+quote) || quote == "'" && strings.HasPrefix(l.rest, `\\`) {
			l.rest = l.rest[1:]
		} else if l.take(quote) {
			return string(out), true
		}
	}
	return "", false
}

func (o *HeadlineOptions) set(name, value string) error {
	const longestMark = 1<<15 - 1
	key := strings.ToLower(name)
	number := map[string]*int{"minwords": &o.minWords, "maxwords": &o.maxWords, "shortword": &o.shortWord, "maxfragments": &o.maxFragments}[key]
	mark := map[string]*string{"startsel": &o.start, "stopsel": &o.stop, "fragmentdelimiter": &o.delimiter}[key]
	switch {
	case number != nil:
		n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 32)
		if *number = int(n); err != nil {
			return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type integer: "%s"`, value)
		}
	case mark != nil && len(value) > longestMark:
		return pgerr.New(pgerr.InvalidParameterValue, `value for "%s" is too long`, name)
	case mark != nil:
		*mark = value
	case key == "highlightall":
		switch strings.ToLower(value) {
		case "1", "on", "true", "t", "y", "yes":
			o.whole = true
		default:
			o.whole = false
		}
	default:
		return pgerr.New(pgerr.InvalidParameterValue, `unrecognized headline parameter: "%s"`, name)
	}
	return nil
}
