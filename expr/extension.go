package expr

import (
	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/types"
)

// Extension is what CREATE EXTENSION makes available. Its functions, aggregates, operators and casts
// are declared as built-ins are, with the OIDs that types/extension.go sets aside for it.
type Extension struct {
	OID                    types.OID
	Name, Version, Comment string
	Family
}

// Add makes the members of an extension known, and returns them as the catalog lists them. It is
// for a registry that nobody else has seen yet. Functions are found through the catalog, and a cast
// only by way of a type that the catalog has.
func (r *Registry) Add(e Extension) *catalog.Package {
	p := &catalog.Package{OID: e.OID, Name: e.Name, Version: e.Version, Comment: e.Comment}
	for _, f := range e.Funcs {
		if f.Extension = e.OID; f.Operator != "" {
			r.extensionOperators[f.Operator] = append(r.extensionOperators[f.Operator], f)
		}
		p.Functions = append(p.Functions, f.Listed())
	}
	for _, rule := range e.Casts {
		r.casts[[2]*types.Type{rule.Source, rule.Target}] = rule
	}
	return p
}

// ExtensionOperators returns the overloads of an operator that extensions have, installed or not.
func (r *Registry) ExtensionOperators(symbol string) []*Func { return r.extensionOperators[symbol] }

// Code marks a Func as what a catalog.Function may run.
func (*Func) Code() {}

// Listed returns the catalog's description of a function that is compiled in but is no built-in.
func (f *Func) Listed() *catalog.Function {
	listed := &catalog.Function{
		OID: f.OID, Name: f.Name, Result: catalog.StoredType{Type: f.Result}, ReturnsSet: f.ReturnsSet(),
		Volatility: catalog.Volatility("isv"[f.Volatility]), Parallel: catalog.ParallelSafe, Strict: f.Strict, Cost: 1,
		Language: catalog.Compiled, Body: f.Name, Code: f, Extension: f.Extension,
	}
	if f.Parallel != 0 {
		listed.Parallel = f.Parallel
	} else if f.LeaderOnly {
		listed.Parallel = catalog.ParallelRestricted
	}
	if listed.ReturnsSet {
		listed.Rows = catalog.DefaultRows
	}
	for i, t := range f.Args {
		p := catalog.Parameter{Mode: catalog.In, Type: catalog.StoredType{Type: t}}
		if i < len(f.ArgNames) {
			p.Name = f.ArgNames[i]
		}
		if i >= len(f.Args)-len(f.Defaults) {
			p.Default = (&Printer{Style: &types.Style{}}).Print(f.Default(i))
		}
		listed.Params = append(listed.Params, p)
	}
	for _, column := range f.Columns {
		listed.Params = append(listed.Params, catalog.Parameter{Name: column.Name, Mode: catalog.Out, Type: catalog.StoredType{Type: column.Type}})
	}
	return listed
}

// FuncName spells the name of a function that is compiled in, with its schema if it is an extension's and needs one.
func FuncName(style *types.Style, f *Func) string {
	if f.Extension != 0 && style != nil {
		if names, ok := style.Names.(FunctionNames); ok {
			if name, found := names.FunctionName(f.OID); found {
				return name
			}
		}
	}
	return types.QuoteIdentifier(f.Name)
}

// StoredNames marks the types.ObjectNames of SQL that the catalog keeps.
type StoredNames interface{ StoredNames() }

// hostCall writes a call of one of the program's functions. Stored SQL pins the type of the result,
// since the next program to open the data may give another.
func (w *writer) hostCall(e *Call) {
	if _, stored := w.Style.Names.(StoredNames); stored {
		w.list("CAST("+types.QuoteIdentifier(e.Func.Name)+"(", e.Args, ") AS "+TypeName(w.Style.Names, e.Typed)+")")
	} else {
		w.list(types.QuoteIdentifier(e.Func.Name)+"(", e.Args, ")")
	}
}

// ExtensionNames is implemented by the types.ObjectNames that have a search path.
type ExtensionNames interface {
	// HiddenSchema returns the schema of an extension, if the path lacks it.
	HiddenSchema(extension types.OID) (name string, hidden bool)
}

// operator spells an operator of an extension, or of none.
func (w *writer) operator(symbol string, extension types.OID) string {
	if extension == 0 {
		return symbol
	}
	if names, ok := w.Style.Names.(ExtensionNames); ok {
		if schema, hidden := names.HiddenSchema(extension); hidden {
			return "OPERATOR(" + types.QuoteIdentifier(schema) + "." + symbol + ")"
		}
	}
	return symbol
}

func (w *writer) comparison(op CompareOp, operand Expr) string {
	if t := operand.Type().Underlying(); t.OfExtension() && t.Elem == nil && op != Distinct {
		return w.operator(op.String(), t.Definer)
	}
	return op.String()
}
