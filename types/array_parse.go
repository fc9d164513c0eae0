package types

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

const arrayBlanks = " \t\n\v\f\r"

// arrayParser reads an array literal, leaving each element as text.
type arrayParser struct {
	text, rest string
	elements   []Value
	depth      int                 // of the braces around the elements, once one is seen
	lengths    [MaxArrayDims]int32 // of each dimension, once it has been closed
}

func parseArray(text string) (Array, error) {
	p := arrayParser{text: text, rest: text}
	declared, err := p.bounds()
	if err != nil {
		return Array{}, err
	}
	if err := p.list(0); err != nil {
		return Array{}, err
	}
	if p.skipBlanks(); p.rest != "" {
		return Array{}, p.malformed("Junk after closing right brace.")
	}
	a := Array{p.lengths[:p.depth], slices.Repeat([]int32{1}, p.depth), p.elements}
	if declared.Dims != nil {
		if a.Lower = declared.Lower; !slices.Equal(a.Dims, declared.Dims) {
			return Array{}, p.malformed("Specified array dimensions do not match array contents.")
		}
	}
	return a, nil
}

func (p *arrayParser) malformed(detail string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, p.text).WithDetail("%s", detail)
}

// unexpected reports whatever comes next.
func (p *arrayParser) unexpected() error {
	switch {
	case p.rest == "":
		return p.malformed("Unexpected end of input.")
	case strings.IndexByte(`{},\`, p.rest[0]) >= 0:
		return p.malformed(`Unexpected "` + p.rest[:1] + `" character.`)
	}
	return p.malformed("Unexpected array element.")
}

func (p *arrayParser) skipBlanks() { p.rest = strings.TrimLeft(p.rest, arrayBlanks) }

func (p *arrayParser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

// bounds reads any "[1:2][3]=" before the contents, and the brace that opens them.
func (p *arrayParser) bounds() (a Array, err error) {
	for p.skipBlanks(); p.accept("["); p.skipBlanks() {
		if len(a.Dims) == MaxArrayDims {
			return a, TooManyDimensions(MaxArrayDims + 1)
		}
		lower := int64(1)
		upper, err := p.bound(`"[" must introduce explicitly-specified array dimensions.`)
		if err == nil && p.accept(":") {
			lower = upper
			upper, err = p.bound("Missing array dimension value.")
		}
		switch {
		case err != nil:
			return a, err
		case !p.accept("]"):
			return a, p.malformed(`Missing "]" after array dimensions.`)
		case upper < lower:
			return a, pgerr.New(pgerr.ArrayElementError, "upper bound cannot be less than lower bound")
		}
		a.Dims, a.Lower = append(a.Dims, int32(upper-lower+1)), append(a.Lower, int32(lower))
	}
	if a.Dims != nil && !p.accept("=") {
		return a, p.malformed(`Missing "=" after array dimensions.`)
	}
	switch p.skipBlanks(); {
	case p.accept("{"):
		return a, nil
	case a.Dims != nil:
		return a, p.malformed(`Array contents must start with "{".`)
	}
	return a, p.malformed(`Array value must start with "{" or dimension information.`)
}

func (p *arrayParser) bound(missing string) (int64, error) {
	rest := strings.TrimLeft(p.rest, "+-0123456789")
	x, err := strconv.ParseInt(p.rest[:len(p.rest)-len(rest)], 10, 32)
	if p.rest = rest; err != nil {
		return 0, p.malformed(missing)
	}
	return x, nil
}

// list reads what follows an opening brace of a dimension, counted from 0.
func (p *arrayParser) list(dim int) error {
	if dim == MaxArrayDims {
		return TooManyDimensions(dim + 1)
	}
	var length int32
	if p.skipBlanks(); dim == 0 && p.accept("}") {
		return nil
	}
	for more, nested := true, strings.HasPrefix(p.rest, "{"); more; more = p.accept(",") {
		var err error
		switch p.skipBlanks(); {
		case !nested:
			err = p.element(dim)
		case p.accept("{"):
			err = p.list(dim + 1)
		default:
			err = p.unexpected()
		}
		if err != nil {
			return err
		}
		length++
		p.skipBlanks()
	}
	if !p.accept("}") {
		return p.unexpected()
	}
	if p.lengths[dim] != 0 && p.lengths[dim] != length {
		return p.ragged()
	}
	p.lengths[dim] = length
	return nil
}

func (p *arrayParser) ragged() error {
	return p.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
}

func (p *arrayParser) element(dim int) error {
	if len(p.elements) == MaxArraySize {
		return arrayTooLarge(MaxArraySize)
	}
	quoted, stops := p.accept(`"`), `{},"\`
	if quoted {
		stops = `"\`
	}
	var unescaped []byte
	end := strings.IndexAny(p.rest, stops)
	for ; end >= 0 && p.rest[end] == '\\' && end+1 < len(p.rest); end = strings.IndexAny(p.rest, stops) {
		unescaped = append(append(unescaped, p.rest[:end]...), p.rest[end+1])
		p.rest = p.rest[end+2:]
	}
	if end < 0 || p.rest[end] == '\\' {
		p.rest = ""
		return p.unexpected()
	}
	text := p.rest[:end]
	if p.rest = p.rest[end:]; quoted {
		p.rest = p.rest[1:]
	} else {
		text = strings.TrimRight(text, arrayBlanks)
	}
	value := StringValue(string(unescaped) + text)
	switch plain := !quoted && unescaped == nil; {
	case plain && text == "":
		return p.unexpected()
	case p.depth != 0 && p.depth != dim+1:
		return p.ragged()
	case plain && strings.EqualFold(text, "NULL"):
		value = Null()
	}
	p.depth, p.elements = dim+1, append(p.elements, value)
	return nil
}
