package text

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const percentHint = `For a single "%%" use "%%%%".`

// formatter reads the specifiers of format(): %[position$][-][width | *[position$]]type.
type formatter struct {
	rest string
	args []types.Value // as text; the format itself is the first
	last int           // the argument most recently used
}

func format(env *expr.Env, args []types.Value) (types.Value, error) {
	if args[0].Null {
		return types.Null(), nil
	}
	f := formatter{rest: args[0].Str, args: args}
	var out strings.Builder
	for {
		plain, rest, more := strings.Cut(f.rest, "%")
		if out.WriteString(plain); !more {
			return types.StringValue(out.String()), checkSize(out.Len())
		}
		if f.rest = rest; f.accept("%") {
			out.WriteByte('%')
			continue
		}
		field, width, err := f.specifier(env)
		missing := max(0, max(width, -width)-int(characters.length(field)))
		if err = cmp.Or(err, checkSize(out.Len()+len(field)+missing)); err != nil {
			return types.Value{}, err
		}
		if pad := strings.Repeat(" ", missing); width < 0 {
			out.WriteString(field + pad)
		} else {
			out.WriteString(pad + field)
		}
	}
}

func (f *formatter) accept(token string) (ok bool) {
	f.rest, ok = strings.CutPrefix(f.rest, token)
	return ok
}

// number reads any digits. It returns -1 if there are none.
func (f *formatter) number() (int, error) {
	rest := strings.TrimLeft(f.rest, "0123456789")
	digits := f.rest[:len(f.rest)-len(rest)]
	if f.rest = rest; digits == "" {
		return -1, nil
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0, errNumberRange()
	}
	return int(n), nil
}

func errNumberRange() error { return pgerr.New(pgerr.NumericValueOutOfRange, "number is out of range") }

// position reads any "n$". It returns 0 if there is none.
func (f *formatter) position() (int, error) {
	start := f.rest
	n, err := f.number()
	switch {
	case err != nil:
		return 0, err
	case n < 0 || !f.accept("$"):
		f.rest = start
		return 0, nil
	case n == 0:
		return 0, errParameter("format specifies argument 0, but arguments are numbered from 1")
	}
	return n, nil
}

// argument returns the argument at a position, or for 0 the next.
func (f *formatter) argument(position int) (types.Value, error) {
	if f.last = cmp.Or(position, f.last+1); f.last >= len(f.args) {
		return types.Value{}, errParameter("too few arguments for format()")
	}
	return f.args[f.last], nil
}

// specifier returns a field and its width, which is negative to align it on the left.
func (f *formatter) specifier(env *expr.Env) (field string, width int, err error) {
	position, err := f.position()
	if err != nil {
		return "", 0, err
	}
	onLeft := false
	for f.accept("-") {
		onLeft = true
	}
	if width, err = f.width(env); err != nil {
		return "", 0, err
	}
	if onLeft {
		width = min(width, -width)
	}
	kind, size := utf8.DecodeRuneInString(f.rest)
	if f.rest = f.rest[size:]; size == 0 {
		return "", 0, errParameter("unterminated format() type specifier").WithHint(percentHint)
	}
	if !strings.ContainsRune("sIL", kind) {
		return "", 0, errParameter(`unrecognized format() type specifier "%c"`, kind).WithHint(percentHint)
	}
	switch arg, err := f.argument(position); {
	case err != nil:
		return "", 0, err
	case kind == 'L':
		return literal(arg), width, nil
	case kind == 's':
		return arg.Str, width, nil
	case arg.Null:
		return "", 0, pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	default:
		return types.QuoteIdentifier(arg.Str), width, nil
	}
}

func (f *formatter) width(env *expr.Env) (int, error) {
	if !f.accept("*") {
		width, err := f.number()
		return max(width, 0), err
	}
	position, err := f.position()
	if err != nil {
		return 0, err
	}
	if len(f.rest) > 1 && isDigit(f.rest[0]) {
		return 0, errParameter(`width argument position must be ended by "$"`)
	}
	arg, err := f.argument(position)
	if err != nil || arg.Null {
		return 0, err
	}
	width, err := int4.IO.Parse(env.Style, arg.Str, types.NoTypmod)
	if err == nil && width.Int == math.MinInt32 {
		err = errNumberRange()
	}
	return int(width.Int), err
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
