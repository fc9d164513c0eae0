package expr

import "slices"

// Effect is what a volatile function does that another call might notice.
type Effect uint8

// The effects.
const (
	AnyEffect Effect = iota
	// NoEffect is for a function that only reads something outside the database, such as the clock.
	NoEffect
	// Advances is for a function that moves the counter that its first argument names.
	Advances
)

// Having makes f a volatile function with a known effect.
func (f *Func) Having(effect Effect) *Func {
	f.Volatility, f.Effect = Volatile, effect
	return f
}

// Effects gathers a statement's calls, to tell whether they must take turns.
type Effects struct {
	// Entangled says that calling one function for many rows before the next might change a result.
	Entangled bool
	counters  []int64
}

// Add takes in one call, without its arguments.
func (e *Effects) Add(call *Call) {
	switch f := call.Func; {
	case f.Volatility != Volatile || f.Effect == NoEffect:
	case f.Effect == Advances:
		counter, known := call.Args[0].(*Const)
		if !known || slices.Contains(e.counters, counter.Value.Int) {
			e.Entangled = true
		} else {
			e.counters = append(e.counters, counter.Value.Int)
		}
	default:
		e.Entangled = true
	}
}

// Entangled reports whether expressions, of which some may be nil, must be computed a row at a time.
func Entangled(exprs ...Expr) bool {
	var effects Effects
	for _, e := range exprs {
		Walk(e, func(e Expr) bool {
			if call, ok := e.(*Call); ok {
				effects.Add(call)
			}
			return true
		})
	}
	return effects.Entangled
}
