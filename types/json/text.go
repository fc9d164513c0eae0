package json

import "strings"

// Text is a json value. The empty string stands for no value. The methods that read keys or strings
// need one that has passed CheckEscapes.
type Text string

// CheckEscapes fails if some escape stands for NUL or half a character, which only json's input allows.
func (t Text) CheckEscapes() error {
	if !strings.Contains(string(t), `\u`) {
		return nil
	}
	return t.check()
}

func (t Text) check() error {
	p := parser{lexer: lexer{text: string(t), decodes: true}}
	return p.document()
}

// Kind returns the type of the value.
func (t Text) Kind() Kind {
	c := cursor{text: string(t)}
	switch c.peek() {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// Str returns the characters of a String.
func (t Text) Str() string { return unquote(strings.TrimSpace(string(t))) }

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	l := lexer{text: quoted, decodes: true, scratch: make([]byte, 0, len(quoted))}
	_ = l.string() // CheckEscapes has read it
	return l.str
}

// Len is the number of elements of an Array.
func (t Text) Len() int { return cursor{text: string(t)}.count() }

// Field returns the last value of a key, or "" unless t is an object that has it.
func (t Text) Field(key string) Text { return t.At(Path{{Key: key}}) }

// Element returns an element, or "" unless t is an array that has it. A negative index counts from the end.
func (t Text) Element(index int) Text {
	if t.Kind() != Array {
		return ""
	}
	return t.At(Path{{Index: index, IsIndex: true}})
}

// At returns the last value at the end of a path, or "".
func (t Text) At(path Path) Text {
	if len(path) > MaxDepth {
		return ""
	}
	c := cursor{text: string(t)}
	return c.find(path)
}

// Read starts to read an Array or an Object, as it was written.
func (t Text) Read() Reader[Text] { return &textReader{cursor{text: string(t)}, t.Kind()} }

type textReader struct {
	cursor
	kind Kind
}

func (r *textReader) Next() (key string, value Text) {
	if !r.more() {
		return "", ""
	}
	if r.kind == Object {
		key = r.key()
	}
	return key, r.value()
}

// AppendWithoutNulls appends t without white space, and without the members whose value is null.
func (t Text) AppendWithoutNulls(dst []byte) ([]byte, error) {
	if err := t.check(); err != nil { // for its depth too
		return nil, err
	}
	c := cursor{text: string(t)}
	return c.appendWithoutNulls(dst), nil
}

// A cursor moves through valid JSON, and so checks nothing.
type cursor struct {
	text string
	at   int
}

// peek skips white space, and returns the next byte.
func (c *cursor) peek() byte {
	c.at = skip(c.text, c.at, isSpace)
	return c.text[c.at]
}

// more passes the punctuation before a container's next item, or else the container's end.
func (c *cursor) more() bool {
	mark := c.peek()
	if c.at++; mark == ']' || mark == '}' {
		return false
	}
	if mark = c.peek(); mark == ']' || mark == '}' {
		c.at++
		return false
	}
	return true
}

func (c *cursor) key() string {
	key := unquote(string(c.value()))
	c.peek()
	c.at++
	return key
}

func (c *cursor) value() Text {
	first := c.peek()
	text, start := c.text, c.at
	switch first {
	case '"':
		c.at = stringEnd(text, start)
	case '[', '{':
		c.at = containerEnd(text, start)
	default:
		c.at = skip(text, start, func(c byte) bool { return c > ' ' && c != ',' && c != ']' && c != '}' })
	}
	return Text(text[start:c.at])
}

func stringEnd(text string, i int) int {
	for i++; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func containerEnd(text string, i int) int {
	for depth := 0; ; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
}

// count returns the length of the array that is next.
func (c cursor) count() (n int) {
	for ; c.more(); n++ {
		c.value()
	}
	return n
}

// find passes a value, and returns the last one in it that a path leads to.
func (c *cursor) find(path Path) (found Text) {
	if len(path) == 0 {
		return c.value()
	}
	step, opener := path[0], c.peek()
	if step.Null || opener != '{' && (opener != '[' || !step.IsIndex) {
		c.value()
		return ""
	}
	if opener == '[' && step.Index < 0 {
		step.Index += c.count()
	}
	for i := 0; c.more(); i++ {
		if opener == '[' && i != step.Index || opener == '{' && c.key() != step.Key {
			c.value()
		} else if inner := c.find(path[1:]); inner != "" {
			found = inner
		}
	}
	return found
}

func (c *cursor) appendWithoutNulls(dst []byte) []byte {
	opener := c.peek()
	switch opener {
	case '"':
		return AppendQuoted(dst, unquote(string(c.value())))
	case '[', '{':
	default:
		return append(dst, c.value()...)
	}
	dst = append(dst, opener)
	for start := len(dst); c.more(); {
		before := len(dst)
		if before > start {
			dst = append(dst, ',')
		}
		if opener == '{' {
			if dst = append(AppendQuoted(dst, c.key()), ':'); c.peek() == 'n' {
				c.value()
				dst = dst[:before]
				continue
			}
		}
		dst = c.appendWithoutNulls(dst)
	}
	return append(dst, closerOf(opener))
}

func closerOf(opener byte) byte { return opener + (']' - '[') }
