package text

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgcalf/pgcalf/pgerr"
)

// regexpOptions is what flags, and options at the start of a pattern, can set.
type regexpOptions struct {
	global, foldCase, expanded, literal bool
	stopAtNewline                       bool // . and [^x] do not match a newline
	anchorAtNewline                     bool // ^ and $ match beside one
}

// set applies an option's letter.
func (o *regexpOptions) set(letter rune) error {
	switch letter {
	case 'g':
		o.global = true
	case 'c', 'i':
		o.foldCase = letter == 'i'
	case 't', 'x':
		o.expanded = letter == 'x'
	case 'q':
		o.literal = true
	case 's', 'p', 'w', 'n', 'm':
		o.stopAtNewline, o.anchorAtNewline = letter != 's' && letter != 'w', letter != 's' && letter != 'p'
	case 'b', 'e':
		return pgerr.Unsupported(`regular expression option "%c"`, letter)
	default:
		return errParameter(`invalid regular expression option: "%c"`, letter)
	}
	return nil
}

func errRegexp(reason string) error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

const (
	badEscape     = `invalid escape \ sequence`
	badQuantifier = "quantifier operand invalid"
	badCount      = "invalid repetition count(s)"
	badBrackets   = "brackets [] not balanced"
	badParens     = "parentheses () not balanced"
	tooComplex    = "regular expression is too complex"
)

var syntaxReasons = map[syntax.ErrorCode]string{
	syntax.ErrMissingParen:          badParens,
	syntax.ErrUnexpectedParen:       badParens,
	syntax.ErrInvalidCharRange:      "invalid character range",
	syntax.ErrInvalidEscape:         badEscape,
	syntax.ErrInvalidRepeatOp:       badQuantifier,
	syntax.ErrMissingRepeatArgument: badQuantifier,
}

// regex is a compiled pattern.
type regex struct {
	*regexp.Regexp
	regexpOptions
	// afterOne matches any character and then the pattern. Go can search only from the start of a
	// text, so this is how a pattern that has ^ or a word edge sees what precedes a later start.
	afterOne *regexp.Regexp
}

// translator rewrites one of PostgreSQL's regular expressions in Go's syntax.
type translator struct {
	regexpOptions
	rest        string
	out         []byte
	groups      []int // where each open group starts in out
	greedy      []int // where out has a placeholder after a greedy quantifier
	nonGreedy   bool
	looksBehind bool
	afterWord   bool // what was last matched must be a word character
}

// placeholder keeps room for a ? and is otherwise dropped. Text never contains it.
const placeholder = "\x00"

func compileRegex(pattern, flags string) (*regex, error) {
	const maxPatternSize = 1 << 20
	if len(pattern) > maxPatternSize {
		return nil, errRegexp(tooComplex)
	}
	t := translator{rest: pattern}
	err := t.options(flags)
	if t.literal {
		t.out, t.rest = append(t.out, regexp.QuoteMeta(t.rest)...), ""
	}
	for err == nil && t.rest != "" {
		err = t.token()
	}
	if err != nil {
		return nil, err
	}
	re, translated := &regex{regexpOptions: t.regexpOptions}, strings.ReplaceAll(string(t.out), placeholder, "")
	if re.Regexp, err = t.compile(translated); err == nil && t.looksBehind {
		re.afterOne, err = t.compile("(?s:.)(?:" + translated + ")")
	}
	if err != nil {
		return nil, err
	}
	return re, nil
}

func (t *translator) compile(translated string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(translated)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errRegexp(cmp.Or(syntaxReasons[bad.Code], tooComplex))
	}
	if err == nil && !t.nonGreedy {
		re.Longest()
	}
	return re, err
}

func (t *translator) accept(token string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, token)
	return ok
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) emit(s string) { t.out = append(t.out, s...) }

func (t *translator) emitRune(r rune) { t.out = fmt.Appendf(t.out, `\x{%x}`, r) }

// options applies the flags, and then any options that the pattern starts with.
func (t *translator) options(flags string) error {
	for _, letter := range flags {
		if err := t.set(letter); err != nil {
			return err
		}
	}
	if !t.literal && !t.accept("***:") {
		t.literal = t.accept("***=")
	}
	if !t.literal && len(t.rest) > 2 && unicode.IsLetter(rune(t.rest[2])) && t.accept("(?") {
		for !t.accept(")") {
			if letter := t.next(); letter == 'g' || t.set(letter) != nil {
				return errRegexp("invalid embedded option")
			}
		}
	}
	for flag, on := range map[string]bool{"(?i)": t.foldCase, "(?s)": !t.stopAtNewline, "(?m)": t.anchorAtNewline} {
		if on {
			t.emit(flag)
		}
	}
	return nil
}

func (t *translator) token() error {
	afterWord := t.afterWord
	t.afterWord = false
	switch r := t.next(); {
	case r == '\\':
		return t.escape(afterWord)
	case r == '[':
		return t.brackets()
	case r == '(':
		return t.group()
	case r == ')':
		t.endGroup()
	case r == '{' && t.rest != "" && isDigit(t.rest[0]):
		return t.bound()
	case r == '*' || r == '+' || r == '?':
		t.afterWord = afterWord && r == '+'
		t.quantifier(string(r))
	case strings.ContainsRune("^$.|", r):
		t.looksBehind = t.looksBehind || r == '^'
		t.emit(string(r))
	case t.expanded && r == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case !t.expanded || !unicode.IsSpace(r):
		t.afterWord = isWordByte(r)
		t.emitRune(r)
	}
	return nil
}

func isWordByte(r rune) bool { return r == '_' || r < utf8.RuneSelf && isAlphanumeric(r) }

func (t *translator) quantifier(s string) {
	if t.emit(s); t.accept("?") {
		t.emit("?")
		t.nonGreedy = true
	} else {
		t.greedy = append(t.greedy, len(t.out))
		t.emit(placeholder)
	}
}

func (t *translator) bound() error {
	bound, rest, closed := strings.Cut(t.rest, "}")
	if !closed {
		return errRegexp("braces {} not balanced")
	}
	from, to, ranged := strings.Cut(bound, ",")
	least, badLeast := strconv.ParseUint(from, 10, 8)
	most, badMost := strconv.ParseUint(cmp.Or(to, from), 10, 8)
	if badLeast != nil || badMost != nil || least > most {
		return errRegexp(badCount)
	}
	if t.rest = rest; ranged && to == "" {
		t.quantifier(fmt.Sprintf("{%d,}", least))
	} else {
		t.quantifier(fmt.Sprintf("{%d,%d}", least, most))
	}
	return nil
}

func (t *translator) group() error {
	switch {
	case t.accept("?:"):
		t.beginGroup("(?:")
	case t.accept("?#"):
		_, t.rest, _ = strings.Cut(t.rest, ")")
	case t.accept("?=") || t.accept("?!") || t.accept("?<=") || t.accept("?<!"):
		return pgerr.Unsupported("look-around in a regular expression")
	case t.accept("?"):
		return errRegexp(badQuantifier)
	default:
		t.beginGroup("(")
	}
	return nil
}

func (t *translator) beginGroup(opening string) {
	t.groups = append(t.groups, len(t.out))
	t.emit(opening)
}

func (t *translator) endGroup() {
	if t.emit(")"); len(t.groups) == 0 {
		return
	}
	start := t.groups[len(t.groups)-1]
	t.groups = t.groups[:len(t.groups)-1]
	// {1,1}? asks a whole group to match as little as it can, as SUBSTRING ... SIMILAR does.
	for strings.HasPrefix(t.rest, "{1,1}?") && len(t.greedy) > 0 && t.greedy[len(t.greedy)-1] > start {
		t.out[t.greedy[len(t.greedy)-1]] = '?'
		t.greedy = t.greedy[:len(t.greedy)-1]
	}
}

// classes gives the members of each named class, as they are written between brackets.
var classes = map[string]string{
	"alpha": `\pL`, "alnum": `\pL\p{Nd}`, "word": `\pL\p{Nd}_`, "lower": `\p{Ll}`, "upper": `\p{Lu}`,
	"digit": `0-9`, "xdigit": `[:xdigit:]`, "ascii": `[:ascii:]`, "blank": `[:blank:]`, "space": `[:space:]`,
	"cntrl": `\p{Cc}`, "punct": `\pP\pS`, "graph": `\pL\pM\pN\pP\pS`, "print": `\pL\pM\pN\pP\pS\p{Zs}`,
}

var (
	classEscapes      = map[rune]string{'d': "digit", 's': "space", 'w': "word"}
	assertionEscapes  = map[rune]string{'A': `\A`, 'Z': `\z`, 'y': `\b`, 'Y': `\B`}
	characterEscapes  = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': '\x1b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	complementEscapes = map[rune]string{'D': `\D`, 'S': `[:^space:]`, 'W': `\W`}
)

func (t *translator) escape(afterWord bool) error {
	switch r, _ := utf8.DecodeRuneInString(t.rest); {
	case classEscapes[r] != "":
		t.emit("[" + classes[classEscapes[t.next()]] + "]")
		t.afterWord = r != 's'
	case complementEscapes[r] != "":
		t.emit("[^" + classes[classEscapes[unicode.ToLower(t.next())]] + "]")
	case assertionEscapes[r] != "":
		t.emit(assertionEscapes[t.next()])
		t.looksBehind = true
	case r == 'm' || r == 'M':
		// Go knows only the edge of a word, which is its start or end if a word character is beside it.
		if t.next(); r == 'm' && !startsWithWord(t.rest) || r == 'M' && !afterWord {
			return pgerr.Unsupported(`\%c that is not next to a word character`, r)
		}
		t.emit(`\b`)
		t.looksBehind = true
	case '1' <= r && r <= '9':
		return pgerr.Unsupported("a back-reference in a regular expression")
	default:
		return t.characterEscape()
	}
	return nil
}

// startsWithWord reports whether a pattern plainly must match a word character first.
func startsWithWord(pattern string) bool {
	size := 1
	if strings.HasPrefix(pattern, `\w`) || strings.HasPrefix(pattern, `\d`) {
		size = 2
	} else if pattern == "" || !isWordByte(rune(pattern[0])) {
		return false
	}
	return len(pattern) == size || !strings.Contains("*?{", pattern[size:size+1])
}

// characterEscape translates what follows a backslash, if it stands for one character.
func (t *translator) characterEscape() error {
	if t.rest == "" {
		return errRegexp(badEscape)
	}
	switch r := t.next(); {
	case characterEscapes[r] != 0:
		t.emitRune(characterEscapes[r])
	case r == 'c' && t.rest != "":
		t.emitRune(t.next() & 0x1f)
	case r == 'u':
		return t.code(16, 4, 4)
	case r == 'U':
		return t.code(16, 8, 8)
	case r == 'x':
		return t.code(16, 1, len(t.rest))
	case r == '0':
		return t.code(8, 0, 2)
	case r != '_' && isWordByte(r):
		return errRegexp(badEscape)
	default:
		t.emitRune(r)
	}
	return nil
}

// code reads the number of a character.
func (t *translator) code(base, minDigits, maxDigits int) error {
	digits := map[int]string{8: "01234567", 16: "0123456789abcdefABCDEF"}[base]
	size := min(len(t.rest)-len(strings.TrimLeft(t.rest, digits)), maxDigits)
	r, err := strconv.ParseInt("0"+t.rest[:size], base, 32)
	if err != nil || size < minDigits {
		return errRegexp(badEscape)
	}
	t.rest = t.rest[size:]
	t.emitRune(rune(r))
	return nil
}

func (t *translator) brackets() (err error) {
	if t.emit("["); t.accept("^") {
		if t.emit("^"); t.stopAtNewline {
			t.emit(`\n`)
		}
	}
	for first := true; err == nil && (first || !t.accept("]")); first = false {
		switch {
		case t.rest == "":
			return errRegexp(badBrackets)
		case t.accept("[:"):
			err = t.namedClass()
		case t.accept("[.") || t.accept("[="):
			return pgerr.Unsupported("a collating element in a regular expression")
		case t.accept(`\`):
			err = t.bracketEscape()
		case !first && !strings.HasPrefix(t.rest, "-]") && t.accept("-"):
			t.emit("-")
		default:
			t.emitRune(t.next())
		}
	}
	t.emit("]")
	return err
}

func (t *translator) namedClass() error {
	name, rest, closed := strings.Cut(t.rest, ":]")
	switch {
	case !closed:
		return errRegexp(badBrackets)
	case name == "<" || name == ">":
		return pgerr.Unsupported("[[:%s:]] in a regular expression", name)
	case classes[name] == "":
		return errRegexp("invalid character class")
	}
	t.rest = rest
	t.emit(classes[name])
	return nil
}

func (t *translator) bracketEscape() error {
	r, _ := utf8.DecodeRuneInString(t.rest)
	members := cmp.Or(classes[classEscapes[r]], complementEscapes[r])
	if members == "" {
		return t.characterEscape()
	}
	t.next()
	t.emit(members)
	return nil
}
