package protocol

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/wal"
)

// maxListLength bounds the options of a command, and the parts of a name.
const maxListLength = 1000

// Parse reads a replication command. It returns nil if the text does not begin as one, and so may be SQL.
func Parse(text string) (Command, error) {
	p := parser{rest: text}
	p.advance()
	command := p.command()
	if command == nil {
		return nil, nil
	}
	p.accept(";")
	if p.expect(p.token.kind == end); p.err != nil {
		return command, p.err
	}
	return command, nil
}

// A parser stands at the end of its input from its first error on.
type parser struct {
	token token
	rest  string
	err   error
}

func (p *parser) advance() (passed token) {
	passed = p.token
	if p.token, p.rest = scan(p.rest); p.token.kind == unterminated {
		p.fail(pgerr.New(pgerr.SyntaxError, "unterminated quoted string"))
	}
	return passed
}

func (p *parser) fail(err error) {
	if p.token, p.rest = (token{}), ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) expect(ok bool) {
	if !ok {
		p.fail(pgerr.New(pgerr.SyntaxError, "syntax error"))
	}
}

// accept passes a keyword or a symbol, if it comes next.
func (p *parser) accept(text string) bool {
	found := (p.token.kind == bareWord || p.token.kind == symbol) && p.token.text == text
	if found {
		p.advance()
	}
	return found
}

func (p *parser) atName() bool { return p.token.kind == bareWord || p.token.kind == quotedName }

func (p *parser) name() string {
	p.expect(p.atName())
	return p.advance().name()
}

func (p *parser) position() wal.LSN {
	p.expect(p.token.kind == position)
	high, low, _ := strings.Cut(p.advance().text, "/")
	return p.unsigned(high, 16)<<32 | p.unsigned(low, 16)
}

func (p *parser) unsigned(digits string, base int) uint64 {
	n, err := strconv.ParseUint(digits, base, 32)
	p.expect(err == nil)
	return n
}

func (p *parser) timeline() wal.Timeline {
	p.expect(p.token.kind == number)
	t := p.unsigned(p.advance().text, 10)
	if t == 0 {
		p.fail(pgerr.New(pgerr.SyntaxError, "invalid timeline 0"))
	}
	return wal.Timeline(t)
}

func (p *parser) command() Command {
	switch {
	case p.accept("IDENTIFY_SYSTEM"):
		return &IdentifySystem{}
	case p.accept("SHOW"):
		show := &Show{[]string{p.name()}}
		for len(show.Name) < maxListLength && p.accept(".") {
			show.Name = append(show.Name, p.name())
		}
		return show
	case p.accept("CREATE_REPLICATION_SLOT"):
		return p.createSlot()
	case p.accept("READ_REPLICATION_SLOT"):
		return &ReadSlot{p.name()}
	case p.accept("DROP_REPLICATION_SLOT"):
		return &DropSlot{p.name(), p.accept("WAIT")}
	case p.accept("TIMELINE_HISTORY"):
		return &TimelineHistory{p.timeline()}
	case p.accept("START_REPLICATION"):
		return p.start()
	case p.accept("BASE_BACKUP"):
		return &BaseBackup{p.options(true)}
	}
	return nil
}

func (p *parser) createSlot() Command {
	c := &CreateSlot{Name: p.name(), Temporary: p.accept("TEMPORARY"), Logical: p.accept("LOGICAL")}
	if c.Logical {
		c.Plugin = p.name()
	} else {
		p.expect(p.accept("PHYSICAL"))
	}
	if c.Options = p.options(true); c.Options != nil {
		return c
	}
	for len(c.Options) < maxListLength {
		var o Option
		switch {
		case p.accept("EXPORT_SNAPSHOT"):
			o = Option{"snapshot", new("export")}
		case p.accept("NOEXPORT_SNAPSHOT"):
			o = Option{"snapshot", new("nothing")}
		case p.accept("USE_SNAPSHOT"):
			o = Option{"snapshot", new("use")}
		case p.accept("RESERVE_WAL"):
			o.Name = "reserve_wal"
		case p.accept("TWO_PHASE"):
			o.Name = "two_phase"
		default:
			return c
		}
		c.Options = append(c.Options, o)
	}
	return c
}

func (p *parser) start() Command {
	var slot string
	if p.accept("SLOT") {
		if slot = p.name(); p.accept("LOGICAL") {
			return &StartLogical{slot, p.position(), p.options(false)}
		}
	}
	p.accept("PHYSICAL")
	c := &StartPhysical{Slot: slot, From: p.position()}
	if p.accept("TIMELINE") {
		c.Timeline = p.timeline()
	}
	return c
}

// options reads a list in parentheses, if there is one. A plugin's values are all literals; with
// anyValue they may be names and numbers too.
func (p *parser) options(anyValue bool) (list []Option) {
	if !p.accept("(") {
		return nil
	}
	for more := true; more && len(list) < maxListLength; more = p.accept(",") {
		o := Option{Name: p.name()}
		switch {
		case p.token.kind == literal || anyValue && p.token.kind == number:
			o.Value = new(p.advance().text)
		case anyValue && p.atName():
			o.Value = new(p.name())
		}
		list = append(list, o)
	}
	p.expect(p.accept(")"))
	return list
}
