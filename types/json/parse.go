package json

import "github.com/pgcalf/pgcalf/types/numeric"

// Validate checks that text, which is valid UTF-8, is a Text.
func Validate(text string) error {
	p := parser{lexer: lexer{text: text}}
	return p.document()
}

// Parse returns the Binary of a text, which is valid UTF-8.
func Parse(text string) (Binary, error) {
	const usualGrowth = 16
	b := Builder{buf: make([]byte, 0, min(len(text), MaxSize)+usualGrowth)}
	if err := b.AddText(text); err != nil {
		return "", err
	}
	buf, err := b.Finish()
	return view(buf), err
}

// AddText adds the value that a text spells. After an error the Builder must be Reset.
func (b *Builder) AddText(text string) error {
	p := parser{lexer: lexer{text: text, decodes: true}, out: b}
	return p.document()
}

type parser struct {
	lexer
	out   *Builder // nil if the text is only checked
	depth int
}

func (p *parser) document() error {
	if err := p.next(); err != nil {
		return err
	}
	if err := p.value(); err != nil {
		return err
	}
	if p.token != tokenEnd {
		return p.errExpected("end of input")
	}
	return nil
}

// value reads from the first token of a value to the one after it.
func (p *parser) value() (err error) {
	switch p.token {
	case '[':
		err = p.container(Array, ']', `"," or "]"`)
	case '{':
		err = p.container(Object, '}', `"," or "}"`)
	case tokenString, tokenNumber, tokenTrue, tokenFalse, tokenNull:
		if p.out != nil {
			err = p.scalar()
		}
	default:
		err = p.errExpected("JSON value")
	}
	if err != nil {
		return err
	}
	return p.next()
}

func (p *parser) scalar() error {
	switch p.token {
	case tokenString:
		p.out.AddString(p.str)
	case tokenNumber:
		n, err := numeric.Parse(p.text[p.start:p.end], numeric.Bounds{})
		if err != nil {
			return err
		}
		p.out.AddNumber(n)
	case tokenTrue:
		p.out.Add(True)
	case tokenFalse:
		p.out.Add(False)
	default:
		p.out.Add(NullValue)
	}
	return p.out.err
}

func (p *parser) container(kind Kind, closer token, afterItem string) error {
	if p.depth++; p.depth > MaxDepth {
		return errTooDeep()
	}
	if p.out != nil {
		p.out.Begin(kind)
	}
	for first := true; first || p.token == ','; first = false {
		if err := p.next(); err != nil {
			return err
		}
		if first && p.token == closer {
			break
		}
		if kind == Object {
			if err := p.key(first); err != nil {
				return err
			}
		}
		if err := p.value(); err != nil {
			return err
		}
	}
	if p.token != closer {
		return p.errExpected(afterItem)
	}
	if p.depth--; p.out != nil {
		p.out.End()
	}
	return nil
}

// key reads a key and its colon.
func (p *parser) key(first bool) error {
	switch {
	case p.token != tokenString && first:
		return p.errExpected(`string or "}"`)
	case p.token != tokenString:
		return p.errExpected("string")
	case p.out != nil:
		p.out.Key(p.str)
	}
	if err := p.next(); err != nil {
		return err
	}
	if p.token != ':' {
		return p.errExpected(`":"`)
	}
	return p.next()
}
