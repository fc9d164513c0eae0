package jsonpath

import (
	"errors"
	"time"
	"unsafe"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types/json"
	"github.com/pgcalf/pgcalf/types/regex"
)

const (
	maxRecursion = 2 * json.MaxDepth
	maxHeld      = 1 << 29 // bytes
	workPerCheck = 1 << 10
	bytesPerWork = 16
)

// Input is what a path is applied to, and how.
type Input struct {
	Target      json.Binary
	Vars        json.Binary // if there are none, every variable is null
	Silent      bool
	Zone        *time.Location // nil forbids the comparisons that need one
	Now         time.Time      // gives a time of day its offset in Zone
	Interrupter regex.Interrupter
}

// Item is a JSON value or, with its text as the Value, a date or time.
type Item struct {
	Value  json.Binary
	moment int64 // a datetime.Date, Time, Timetz or Timestamp
	form   momentForm
}

func (it Item) is(kind json.Kind) bool { return it.form == noMoment && it.Value.Kind() == kind }

// scope is what a node inherits from those that led to it.
type scope struct {
	current   Item
	lastIndex int  // of the array whose subscripts are being computed
	lenient   bool // an accessor that does not apply gives nothing, rather than a fault
	probing   bool // the first item ends the evaluation, with errFound
}

type evaluation struct {
	Input
	scope
	items       []Item
	held        int // bytes, of items and of computed values
	depth, work int
	pairs       []pair // the objects of .keyvalue() that are being looked into
	pairCount   int64
	keptRegexps int
	builder     json.Builder
	fault       fault
}

// fault is an error that is not worded until it has to be reported.
type fault struct {
	code        pgerr.Code
	format, arg string // format has a verb only if hasArg
	hasArg      bool
	worded      error
}

var (
	errFault = errors.New("jsonpath fault") // evaluation.fault says which
	errFound = errors.New("jsonpath item found")
)

func (p *Path) fail(code pgerr.Code, message string) error {
	p.fault = fault{code: code, format: message}
	return errFault
}

func (p *Path) failWith(code pgerr.Code, format, arg string) error {
	p.fault = fault{code: code, format: format, arg: arg, hasArg: true}
	return errFault
}

func (p *Path) failAs(err error) error {
	p.fault = fault{worded: err}
	return errFault
}

func (f *fault) err() error {
	switch {
	case f.worded != nil:
		return f.worded
	case f.hasArg:
		return pgerr.New(f.code, f.format, f.arg)
	}
	return pgerr.New(f.code, "%s", f.format)
}

// Query returns the items, which are valid until the next evaluation. A silent one ends at a fault.
func (p *Path) Query(in Input) ([]Item, error) {
	if err := p.start(in); err != nil {
		return nil, err
	}
	err := p.reported(p.apply(p.root, Item{Value: in.Target}))
	return p.items, err
}

// Exists tells whether there is any item.
func (p *Path) Exists(in Input) (Truth, error) {
	if err := p.start(in); err != nil {
		return Unknown, err
	}
	found, err := p.probe(p.root, Item{Value: in.Target})
	return found, p.reported(err)
}

// Match returns the result of a path that is a predicate.
func (p *Path) Match(in Input) (Truth, error) {
	switch items, err := p.Query(in); {
	case err != nil:
		return Unknown, err
	case len(items) == 1 && items[0].is(json.Boolean):
		return truthOf(items[0].Value == json.True), nil
	case len(items) == 1 && items[0].is(json.Null):
		return Unknown, nil
	}
	return Unknown, p.reported(p.fail(pgerr.SingletonSQLJSONItemRequired, "single boolean result is expected"))
}

func (p *Path) start(in Input) error {
	if in.Vars != "" && in.Vars.Kind() != json.Object {
		return pgerr.New(pgerr.InvalidParameterValue, `"vars" argument is not an object`).
			WithDetail(`Jsonpath parameters should be encoded as key-value pairs of "vars" object.`)
	}
	p.Input, p.scope = in, scope{lenient: !p.strict}
	p.items, p.held, p.pairCount = p.items[:0], 0, 0
	return nil
}

func (p *Path) reported(err error) error {
	switch {
	case !errors.Is(err, errFault):
		return err
	case p.Silent:
		return nil
	}
	return p.fault.err()
}

// spend counts a step that handles so many bytes.
func (p *Path) spend(size int) error {
	if p.work += 1 + size/bytesPerWork; p.work < workPerCheck {
		return nil
	}
	p.work = 0
	return p.Interrupter.Interrupted()
}

func (p *Path) hold(size int) error {
	if p.held += size; p.held > maxHeld {
		return pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").
			WithDetail("The items of a jsonpath cannot exceed %d bytes.", maxHeld)
	}
	return p.spend(size)
}

func (p *Path) push(it Item) error {
	p.items = append(p.items, it)
	return p.hold(int(unsafe.Sizeof(it)))
}

// mark is a height of the stack.
type mark struct{ items, held int }

func (p *Path) mark() mark     { return mark{len(p.items), p.held} }
func (p *Path) release(m mark) { p.items, p.held = p.items[:m.items], m.held }

// emit passes on an item that n has given.
func (p *Path) emit(n *node, it Item) error {
	switch {
	case n.next != nil:
		return p.apply(n.next, it)
	case p.probing:
		return errFound
	}
	return p.push(it)
}

// apply evaluates n and its accessors. In lax mode most accessors apply to each element of an array.
func (p *Path) apply(n *node, it Item) error {
	if p.strict || !n.op.unwraps() || !it.is(json.Array) {
		return p.step(n, it)
	}
	for i := range it.Value.Len() {
		if err := p.step(n, Item{Value: it.Value.Element(i)}); err != nil {
			return err
		}
	}
	return nil
}

func (op operation) unwraps() bool {
	return op == member || op == anyMember || op == filter || op >= doubleMethod
}

func (p *Path) step(n *node, it Item) error {
	err := p.enter()
	switch {
	case err != nil:
	case n.op <= exists:
		var result Truth
		if result, err = p.test(n, it); err == nil {
			err = p.emit(n, Item{Value: result.value()})
		}
	case n.op <= modulo:
		err = p.calculate(n, it)
	case n.op <= minus:
		err = p.sign(n, it)
	case n.op <= last:
		err = p.primary(n)
	case n.op <= filter:
		err = p.access(n, it)
	default:
		err = p.call(n, it)
	}
	p.depth--
	return err
}

// enter counts a level of recursion, even if it fails.
func (p *Path) enter() error {
	if p.depth++; p.depth > maxRecursion {
		return errTooDeep()
	}
	return p.spend(0)
}

// collect pushes the items of an operand and returns them. If asked, lax mode puts its elements for an array.
func (p *Path) collect(n *node, it Item, unwrap bool) ([]Item, error) {
	start, probing := len(p.items), p.probing
	p.probing = false
	err := p.apply(n, it)
	if p.probing = probing; err != nil || !unwrap || p.strict {
		return p.items[start:], err
	}
	end := len(p.items)
	for i := start; i < end && err == nil; i++ {
		it := p.items[i]
		if !it.is(json.Array) {
			err = p.push(it)
			continue
		}
		for k, count := 0, it.Value.Len(); k < count && err == nil; k++ {
			err = p.push(Item{Value: it.Value.Element(k)})
		}
	}
	return p.items[end:], err
}

// probe tells whether n gives any item. Strict mode must look at them all, for a fault.
func (p *Path) probe(n *node, it Item) (Truth, error) {
	start, probing := p.mark(), p.probing
	p.probing = !p.strict
	err := p.apply(n, it)
	found := len(p.items) > start.items
	p.probing = probing
	switch p.release(start); {
	case err == nil:
		return truthOf(found), nil
	case errors.Is(err, errFound):
		return True, nil
	}
	return Unknown, err
}

func (p *Path) primary(n *node) error {
	switch n.op {
	case literal:
		return p.emit(n, Item{Value: n.value})
	case root:
		return p.emit(n, Item{Value: p.Target})
	case current:
		return p.emit(n, p.current)
	case last:
		return p.emitInteger(n, p.lastIndex)
	}
	value := json.NullValue
	if p.Vars != "" {
		if value = p.Vars.Field(n.text); value == "" {
			return pgerr.New(pgerr.UndefinedObject, `could not find jsonpath variable "%s"`, n.text)
		}
	}
	return p.emit(n, Item{Value: value})
}

// built takes the value that has been added to the builder.
func (p *Path) built() (json.Binary, error) {
	defer p.builder.Reset()
	built, err := p.builder.Finish()
	if err == nil {
		err = p.hold(len(built))
	}
	return json.Binary(built), err
}

func (p *Path) emitBuilt(n *node) error {
	value, err := p.built()
	if err != nil {
		return err
	}
	return p.emit(n, Item{Value: value})
}
