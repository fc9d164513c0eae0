package charset

import (
	"fmt"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// codec converts the characters that are not ASCII.
type codec interface {
	// size returns the length of the character that starts data, and whether it is well formed.
	size(data string) (size int, ok bool)
	// decoder and encoder return a function that appends one character, if it has an equivalent.
	decoder() converter
	encoder() converter
}

type converter func(dst []byte, char string) (_ []byte, ok bool)

// Converts reports whether text in the encoding differs from UTF-8.
func (c *Charset) Converts() bool { return c != UTF8 && c != SQLASCII }

// Check returns an error if conversions of the encoding are not built.
func (c *Charset) Check() error {
	if c.codec == nil && c != UTF8 {
		return pgerr.Unsupported(`encoding "%s"`, c.Name)
	}
	return nil
}

// Length checks that data is well formed, and counts its characters.
func (c *Charset) Length(data string) (length int, err error) {
	if err := c.Check(); err != nil {
		return 0, err
	}
	if c == UTF8 {
		return utf8.RuneCountInString(data), types.ValidateText(data)
	}
	for ; data != ""; length++ {
		size, err := c.first(data)
		if err != nil {
			return 0, err
		}
		data = data[size:]
	}
	return length, nil
}

// first returns the size of the character that starts data.
func (c *Charset) first(data string) (int, error) {
	size, ok := 1, data[0] != 0
	if data[0] >= utf8.RuneSelf {
		size, ok = c.codec.size(data)
	}
	if !ok {
		return 0, pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": %s`, c.Name, hexBytes(data[:min(size, len(data))]))
	}
	return size, nil
}

// Decode returns data as valid UTF-8.
func (c *Charset) Decode(data string) (string, error) {
	if !c.Converts() {
		return data, types.ValidateText(data)
	}
	if err := c.Check(); err != nil {
		return "", err
	}
	text, err := convert(make([]byte, 0, len(data)), data, c, UTF8, c.first, c.codec.decoder())
	return new(types.Arena).Keep(text), err
}

// AppendEncoded appends text, which is valid UTF-8, in the encoding.
func (c *Charset) AppendEncoded(dst []byte, text string) ([]byte, error) {
	if !c.Converts() {
		return append(dst, text...), nil
	}
	if err := c.Check(); err != nil {
		return dst, err
	}
	first := func(text string) (int, error) {
		_, size := utf8.DecodeRuneInString(text)
		return size, nil
	}
	return convert(dst, text, UTF8, c, first, c.codec.encoder())
}

func convert(dst []byte, data string, from, to *Charset, first func(string) (int, error), appendChar converter) ([]byte, error) {
	for limit := len(dst) + types.MaxValueSize; data != ""; {
		size, err := first(data)
		if err != nil {
			return dst, err
		}
		var ok bool
		char := data[:size]
		if data = data[size:]; char[0] < utf8.RuneSelf {
			dst = append(dst, char[0])
		} else if dst, ok = appendChar(dst, char); !ok {
			return dst, pgerr.New(pgerr.UntranslatableCharacter, `character with byte sequence %s in encoding "%s" has no equivalent in encoding "%s"`, hexBytes(char), from.Name, to.Name)
		}
		if len(dst) > limit {
			return dst, pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").WithDetail("String is too long for encoding conversion.")
		}
	}
	return dst, nil
}

func hexBytes(s string) string { return fmt.Sprintf("% #x", s) }
