package plpgsql

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/settings"
	"github.com/pgcalf/pgcalf/types"
)

// The bounds of what a Runtime keeps.
const (
	maxFunctions = 4096
	maxVariants  = 32 // of one function
	maxIdle      = 64 // activations of one variant
)

// Runtime is the compiled functions of one session, and its calls in progress. The zero Runtime is ready to use.
type Runtime struct {
	functions   map[functionKey][]*function
	conversions map[conversion]*program
	innermost   *activation

	epoch    uint64
	catalog  *catalog.Snapshot
	settings *settings.Values
}

// A trigger function is compiled for each trigger, since NEW and the transition tables differ.
type functionKey struct{ function, trigger types.OID }

// refresh notices changes to the catalog and the settings.
func (r *Runtime) refresh(host Host) {
	snapshot, values := host.Refresh()
	if snapshot != r.catalog || values != r.settings && values.PlanKey() != r.settings.PlanKey() {
		r.epoch++
		clear(r.conversions)
	}
	r.catalog, r.settings = snapshot, values
}

func (r *Runtime) find(host Host, definition *catalog.Function, call *expr.Func, trigger types.OID) (*function, error) {
	r.refresh(host)
	key := functionKey{definition.OID, trigger}
	variants := r.functions[key]
	for _, f := range variants {
		if f.definition == definition && f.serves(call) && (f.epoch == r.epoch || f.typesExist(r.catalog)) {
			f.epoch = r.epoch
			return f, nil
		}
	}
	f, err := compile(host, definition, call, false)
	if err != nil {
		return nil, inBody(err, definition.Body)
	}
	if r.functions == nil || len(r.functions) >= maxFunctions {
		r.functions = map[functionKey][]*function{}
	}
	variants = slices.DeleteFunc(variants, func(old *function) bool { return old.definition != definition || old.serves(call) })
	r.functions[key] = append(variants[max(len(variants)-maxVariants+1, 0):], f)
	return f, nil
}

// inBody says that an error's position is not in the client's text.
func inBody(err error, body string) error {
	e := *pgerr.From(err)
	if e.Position > 0 {
		e.InternalQuery, e.InternalPosition, e.Position = body, e.Position, 0
	}
	return &e
}

// Call runs a function as an expr.Caller does. The rows that it gave to Host.Keep come before those in out.
func (r *Runtime) Call(host Host, call *expr.Func, args []types.Value, out []*types.Vector) error {
	if call.Result == types.Trigger {
		return pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers")
	}
	f, err := r.find(host, call.Routine.Function, call, 0)
	if err != nil {
		return err
	}
	a := r.enter(host, f)
	defer a.leave()
	a.out = out
	return a.locate(a.invoke(args))
}

// Block is the body of a DO, compiled.
type Block struct{ *function }

// CompileBlock gives errors a position in the body.
func CompileBlock(host Host, body string) (Block, error) {
	_, values := host.Refresh()
	definition := &catalog.Function{Name: inlineName, Body: body, Result: catalog.StoredType{Type: types.Void}}
	f, err := compile(host, definition, &expr.Func{Result: types.Void}, values.CheckFunctionBodies)
	return Block{f}, err
}

// Do runs a block.
func (r *Runtime) Do(host Host, block Block) error {
	r.refresh(host)
	a := r.enter(host, block.function)
	defer a.leave()
	return a.locate(a.invoke(nil))
}
