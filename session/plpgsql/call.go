package plpgsql

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session/plpgsql/syntax"
)

// callStatement is CALL or DO. A procedure's outputs go to the variables that were its arguments.
func callStatement(stmt *syntax.Call) step {
	s := &site{SQL: stmt.SQL}
	return proceed(func(a *activation) error {
		p, err := s.prepare(a, a.vars)
		if err != nil {
			return err
		}
		if p == s.prepared && p.outputs == nil {
			if p.outputs, err = p.outputTargets(a); err != nil {
				return err
			}
		}
		r, err := s.startPrepared(a, p, a.vars, ToCall)
		if err != nil {
			return err
		}
		defer r.Close()
		row, _, err := r.next(1)
		columns, _ := r.Columns()
		for i := 0; i < len(row) && err == nil; i++ {
			err = p.outputs[i].assign(a, row[i], columns[i].Typed)
		}
		return err
	})
}

func (p *prepared) outputTargets(a *activation) (targets []*target, err error) {
	call := p.query.Bound().Call
	for i, output := range call.Outputs {
		param, ok := output.(*expr.Param)
		if !ok {
			return nil, pgerr.New(pgerr.SyntaxError,
				`procedure parameter "%s" is an output parameter but corresponding argument is not writable`, call.Func.Columns[i].Name)
		}
		ref := p.references[param.Index]
		v := a.program.Variables[ref.slot]
		if v.Constant {
			return nil, pgerr.New(pgerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, v.Name)
		}
		targets = append(targets, newTarget(syntax.Target{Variable: v, Field: ref.field.name}))
	}
	return targets, nil
}
