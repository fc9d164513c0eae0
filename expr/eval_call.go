package expr

import (
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// call runs the kernel of a function or a subquery.
type call struct {
	kernel  Kernel
	strict  bool
	kind    types.Kind
	args    []node
	vectors []*types.Vector
	known   rowBuffer
	out     types.Vector
}

func newCall(kernel Kernel, strict bool, result *types.Type, args ...node) *call {
	return &call{kernel: kernel, strict: strict, kind: result.Kind, args: args, vectors: make([]*types.Vector, len(args))}
}

func (c *compiler) call(e *Call) node {
	args := make([]node, len(e.Args))
	for i, arg := range e.Args {
		if e.Func.ReadsPacked {
			args[i] = c.storedValue(arg)
		} else {
			args[i] = c.value(arg)
		}
	}
	c.dependsOnFunction(e.Func.Volatility)
	return newCall(KernelOf(e), e.Func.Strict, e.Typ, args...)
}

// KernelOf returns the kernel of a call, for one goroutine.
func KernelOf(site *Call) Kernel {
	if site.Func.NewKernel != nil {
		return site.Func.NewKernel(site)
	}
	return site.Func.Kernel
}

func (c *compiler) dependsOnFunction(v Volatility) {
	c.dependsOn([...]dependence{Immutable: never, Stable: perBatch, Volatile: perRow}[v])
}

func (c *compiler) subquery(e *Subquery) node {
	c.dependsOn(perRow)
	if c.subqueries == nil {
		c.subqueries = map[*Subquery]Kernel{}
	}
	if c.subqueries[e] == nil {
		c.subqueries[e] = c.layout.Subquery(e)
	}
	return newCall(c.subqueries[e], false, e.Typ, c.values(e.Args)...)
}

func (n *call) eval(in *input, sel types.Selection) (_ *types.Vector, err error) {
	known := sel
	for i, arg := range n.args {
		if n.vectors[i], err = arg.eval(in, sel); err != nil {
			return nil, err
		}
		if n.strict {
			known = n.known.notNull(n.vectors[i], known)
		}
	}
	n.out.Reset(n.kind, types.Span(sel))
	nullExcept(&n.out, sel, known)
	if len(known) > 0 {
		err = n.kernel(in.env, n.vectors, known, &n.out)
	}
	return &n.out, err
}

func (c *compiler) cast(e *Cast) node {
	if e.Typ == types.Record && e.Method == Relabel {
		return c.selfContained(e.Arg)
	}
	arg, source := c.value(e.Arg), e.Arg.Type()
	switch e.Method {
	case ViaText:
		c.dependsOn(perBatch)
		return newCall(viaText(source, e.Typed), true, e.Typ, arg)
	case ByElements:
		elements := &elementCast{source: source.Elem, target: e.Typ.Elem}
		// The operand changes from element to element, but not therefore from row to row.
		outer := c.dependence
		c.within(&elements.operand, func() { elements.convert = c.value(e.Element) })
		c.dependence = max(outer, perBatch)
		return newCall(elements.kernel, true, e.Typ, arg)
	default:
		return arg
	}
}

func viaText(source *types.Type, target Typed) Kernel {
	const usualSize = 32
	return func(env *Env, args []*types.Vector, sel types.Selection, out *types.Vector) error {
		for _, row := range sel {
			text := out.Arena.Keep(types.AppendText(out.Arena.Buffer(usualSize), env.Style, source, args[0], row))
			if len(text) > types.MaxValueSize {
				return pgerr.New(pgerr.ProgramLimitExceeded, "out of memory").WithDetail("A value's text is longer than %d bytes.", types.MaxValueSize)
			}
			value, err := target.Typ.IO.Parse(env.Style, text, target.Mod)
			if err != nil {
				return err
			}
			out.Set(row, value)
		}
		return nil
	}
}
