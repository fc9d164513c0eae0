package expr

import (
	"github.com/pgcalf/pgcalf/types"
)

// Arguments is what the binder must know of a built-in's arguments, besides their types.
// However a call gives them, a bound Call has them all, in order.
type Arguments struct {
	ArgNames []string      // of all the arguments, or nil
	Defaults []types.Value // of the last ones
	// Gathers marks the last argument as a VARIADIC array: a call lists its elements unless it says VARIADIC.
	Gathers bool
	// OverArray stands in for a Variadic function in a call that says VARIADIC. Its last argument is any array.
	OverArray *Func
	// ComparesElements is Eq or Lt if the function compares the elements of an array that is its first argument.
	ComparesElements CompareOp
}

// Named lets calls name f's arguments.
func (f *Func) Named(names ...string) *Func {
	f.ArgNames = names
	return f
}

// WithDefaults lets calls leave out f's last arguments.
func (f *Func) WithDefaults(values ...types.Value) *Func {
	f.Defaults = values
	return f
}

// VariadicOr lets f's last argument repeat, and gives the kernel for a call that passes an array instead.
func (f *Func) VariadicOr(overArray func(*Call) Kernel) *Func {
	twin := *f
	twin.Kernel, twin.NewKernel, twin.Gathers = nil, overArray, true
	f.Variadic, f.OverArray = true, &twin
	return f
}

// Default returns the default of an argument, or nil.
func (f *Func) Default(arg int) *Const {
	if i := arg - (len(f.Args) - len(f.Defaults)); i >= 0 {
		return &Const{Typed: Of(f.Args[arg]), Value: f.Defaults[i]}
	}
	return nil
}

func (w *writer) gatheringCall(e *Call) {
	last := len(e.Args) - 1
	w.list(types.QuoteIdentifier(e.Func.Name)+"(", e.Args[:last], choose(last > 0, ", ", ""))
	w.list("VARIADIC ", e.Args[last:], ")")
}
