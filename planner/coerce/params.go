package coerce

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// maxParams is as many parameters as the protocol can count.
const maxParams = 65535

// Param binds a use of $number.
func (c *Coercer) Param(number int, at int32) (expr.Expr, error) {
	if number < 1 || number > maxParams || number > len(c.params) && !c.infer {
		return nil, pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", number).At(at)
	}
	for len(c.params) < number {
		c.params = append(c.params, nil)
	}
	if t := c.params[number-1]; isKnown(t) {
		return &expr.Param{Typed: expr.Of(t), Index: number - 1}, nil
	}
	param := &expr.Param{Typed: expr.Of(types.Unknown), Index: number - 1}
	if c.untyped == nil {
		c.untyped = map[*expr.Param]int32{}
	}
	c.untyped[param] = at
	return param, nil
}

func isKnown(t *types.Type) bool { return t != nil && t != types.Unknown }

func (c *Coercer) inferParam(param *expr.Param, t *types.Type, at int32) (expr.Expr, error) {
	if earlier := c.params[param.Index]; isKnown(earlier) && earlier != t {
		return nil, pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", param.Index+1).
			WithDetail("%s versus %s", earlier, t).At(at)
	}
	c.params[param.Index] = t
	delete(c.untyped, param)
	return &expr.Param{Typed: expr.Of(t), Index: param.Index}, nil
}

// Params returns the parameters' types once the statement is bound. Every use must have had one.
func (c *Coercer) Params() ([]*types.Type, error) {
	const undetermined = "could not determine data type of parameter $%d"
	var first *expr.Param
	for param, at := range c.untyped {
		if isKnown(c.params[param.Index]) && (first == nil || at < c.untyped[first]) {
			first = param
		}
	}
	if first != nil {
		return nil, pgerr.New(pgerr.AmbiguousParameter, undetermined, first.Index+1).At(c.untyped[first])
	}
	for i, t := range c.params {
		if !isKnown(t) {
			return nil, pgerr.New(pgerr.IndeterminateDatatype, undetermined, i+1)
		}
	}
	return c.params, nil
}
