package text

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
	"github.com/pgcalf/pgcalf/types/charset"
)

func encodingFuncs() []*expr.Func {
	name := types.Name
	return []*expr.Func{
		expr.Strict(1813, "convert", expr.Lift3(convert), bytea, bytea, name, name).With(expr.Stable),
		expr.Strict(1717, "convert_to", expr.Lift2(func(env *expr.Env, s, to string) (string, error) {
			return convert(env, s, charset.UTF8.Name, to)
		}), bytea, text, name).With(expr.Stable),
		expr.Strict(1714, "convert_from", expr.Lift2(func(env *expr.Env, data, from string) (string, error) {
			return convert(env, data, from, charset.UTF8.Name)
		}), text, bytea, name).With(expr.Stable),
		expr.Strict(1713, "length", expr.Lift2(encodedLength), int4, bytea, name).With(expr.Stable),
		expr.Strict(1264, "pg_char_to_encoding", expr.Pure1(func(name string) int32 { return charset.ByName(name).Number() }), int4, name).With(expr.Stable),
		expr.Strict(1597, "pg_encoding_to_char", expr.Pure1(encodingName), name, int4).With(expr.Stable),
		expr.Strict(2319, "pg_encoding_max_length", expr.LiftValues(maxCharacterSize), int4, int4),
		expr.Strict(1845, "to_ascii", expr.Lift1(func(env *expr.Env, s string) (string, error) {
			return toASCII(env, s, charset.UTF8.Name)
		}), text, text),
		expr.Strict(1846, "to_ascii", expr.Lift2(toASCIIByNumber), text, text, int4),
		expr.Strict(1847, "to_ascii", expr.Lift2(toASCII), text, text, name),
	}
}

func encodingName(number int32) string {
	if c := charset.ByNumber(number); c != nil {
		return c.Name
	}
	return ""
}

func maxCharacterSize(_ *expr.Env, args []types.Value) (types.Value, error) {
	if c := charset.ByNumber(int32(args[0].Int)); c != nil {
		return types.IntValue(int64(c.MaxSize)), nil
	}
	return types.Null(), nil
}

func convert(env *expr.Env, data, fromName, toName string) (string, error) {
	from, to := charset.ByName(fromName), charset.ByName(toName)
	switch {
	case from == nil:
		return "", errParameter(`invalid source encoding name "%s"`, fromName)
	case to == nil:
		return "", errParameter(`invalid destination encoding name "%s"`, toName)
	case from == charset.SQLASCII:
		from = to
		fallthrough
	case from == to || to == charset.SQLASCII:
		_, err := from.Length(data)
		return data, err
	}
	s, err := from.Decode(data)
	if err != nil || to == charset.UTF8 {
		return s, err
	}
	encoded, err := to.AppendEncoded(make([]byte, 0, len(s)), s)
	if err != nil {
		return "", err
	}
	return new(types.Arena).Keep(encoded), env.Interrupted()
}

func encodedLength(_ *expr.Env, data, name string) (int32, error) {
	c := charset.ByName(name)
	if c == nil {
		return 0, errParameter(`invalid encoding name "%s"`, name)
	}
	length, err := c.Length(data)
	return int32(length), err
}

// asciiTables give what to_ascii makes of the bytes from 0x80 to 0xF4, the highest in UTF-8.
var asciiTables = map[string]string{
	"LATIN1":  `                                  cL Y  "Ca  -R     'u .,      ?  AAAAACEEEEIIII NOOOOOxOUUUUYTBaaaaaaaceeeeiiii nooo`,
	"LATIN2":  `                                 A L LS "SSTZ-ZZ a,l'ls ,sstz"zz  AAALCCCEEEEIIDDNNOOOOxRUUUUYTBraaaalccceeeeiiddnnoo`,
	"LATIN9":  `                                  cL YS sCa  -R     Zu .z   EeY?  AAAAACEEEEIIII NOOOOOxOUUUUYTBaaaaaaaceeeeiiii nooo`,
	"WIN1250": `  ' "    %S<STZZ ` + "`" + `'"".--  s>stzz   L A  "CS  -RZ  ,l'u .,as L"lz  AAALCCCEEEEIIDDNNOOOOxRUUUUYTBraaaalccceeeeiiddnnoo`,
}

func toASCIIByNumber(env *expr.Env, s string, number int32) (string, error) {
	if charset.ByNumber(number) == nil {
		return "", pgerr.New(pgerr.UndefinedObject, "%d is not a valid encoding code", number)
	}
	return toASCII(env, s, encodingName(number))
}

// toASCII reads the bytes of s as if they were in another encoding, as PostgreSQL does.
func toASCII(_ *expr.Env, s, name string) (string, error) {
	c := charset.ByName(name)
	if c == nil {
		return "", pgerr.New(pgerr.UndefinedObject, "%s is not a valid encoding name", name)
	}
	table, ok := asciiTables[c.Name]
	if !ok {
		return "", pgerr.New(pgerr.FeatureNotSupported, "encoding conversion from %s to ASCII not supported", c.Name)
	}
	plain := []byte(s)
	for i, b := range plain {
		if b >= 0x80 {
			plain[i] = table[b-0x80]
		}
	}
	return string(plain), nil
}
