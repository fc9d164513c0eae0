package textsearch

import (
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/tsearch"
)

// partKind is a kind of token in the text of a JSON document.
type partKind uint8

const (
	stringPart partKind = 1 << iota
	numberPart
	booleanPart
	keyPart
	otherPart
)

// eachPart visits the tokens of a json or a jsonb, as they are written.
func eachPart(t *types.Type, document types.Value, visit func(kind partKind, written string) error) error {
	const spaces, punctuation = " \t\r\n", "{}[],:"
	rest := document.Str
	if t == types.JSONB {
		rest = string(json.Binary(rest).AppendText(nil))
	} else if err := json.Text(rest).CheckEscapes(); err != nil {
		return err
	}
	for rest = strings.TrimLeft(rest, spaces); rest != ""; {
		kind, end := otherPart, 1
		if rest[0] == '"' {
			for kind = stringPart; rest[end] != '"'; end++ {
				if rest[end] == '\\' {
					end++
				}
			}
			end++
		} else if strings.IndexByte(punctuation, rest[0]) < 0 {
			if end = strings.IndexAny(rest, spaces+punctuation); end < 0 {
				end = len(rest)
			}
			if rest[0] == 't' || rest[0] == 'f' {
				kind = booleanPart
			} else if rest[0] != 'n' {
				kind = numberPart
			}
		}
		written := rest[:end]
		if rest = strings.TrimLeft(rest[end:], spaces); strings.HasPrefix(rest, ":") {
			kind = keyPart
		}
		if err := visit(kind, written); err != nil {
			return err
		}
	}
	return nil
}

// mapStrings replaces each string that is not a key.
func mapStrings(t *types.Type, document types.Value, replace func(string) (string, error)) (types.Value, error) {
	var out []byte
	err := eachPart(t, document, func(kind partKind, written string) error {
		if kind != stringPart {
			out = append(out, written...)
			return nil
		}
		replaced, err := replace(json.Text(written).Str())
		out = json.AppendQuoted(out, replaced)
		return err
	})
	if err != nil || t == types.JSON {
		return valueOf(string(out), err)
	}
	return valueOf(json.Parse(string(out)))
}

func jsonToVector(t *types.Type) configuredBody {
	return func(_ *Site, a *tsearch.Analyzer, args []types.Value) (_ types.Value, err error) {
		wanted := stringPart
		if len(args) > 1 {
			if wanted, err = readKinds(json.Binary(args[1].Str)); err != nil {
				return types.Value{}, err
			}
		}
		err = eachPart(t, args[0], func(kind partKind, written string) error {
			if kind&wanted == 0 {
				return nil
			} else if written[0] == '"' {
				written = json.Text(written).Str()
			}
			return a.Add(written, true)
		})
		if err != nil {
			return types.Value{}, err
		}
		return valueOf(a.Finish())
	}
}

func readKinds(flags json.Binary) (kinds partKind, _ error) {
	const hint = `Possible values are: "string", "numeric", "boolean", "key", and "all".`
	for at := range flags.Walk() {
		switch kind := at.Value.Kind(); {
		case at.Depth == 0 && kind == json.Object:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "wrong flag type, only arrays and scalars are allowed")
		case at.Depth == 0 && kind == json.Array:
			continue
		case kind != json.String:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "flag array element is not a string").WithHint(hint)
		}
		switch strings.ToLower(at.Value.Str()) {
		case "all":
			kinds |= stringPart | numberPart | booleanPart | keyPart
		case "string":
			kinds |= stringPart
		case "numeric":
			kinds |= numberPart
		case "boolean":
			kinds |= booleanPart
		case "key":
			kinds |= keyPart
		default:
			return 0, pgerr.New(pgerr.InvalidParameterValue, `wrong flag in flag array: "%s"`, at.Value.Str()).WithHint(hint)
		}
	}
	return kinds, nil
}
