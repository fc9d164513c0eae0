package session

import (
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/types"
)

// callProcedure is CALL. It leaves the row of the output parameters in the portal.
func (s *Session) callProcedure(p *portal) (err error) {
	st, bound, prepared, call := p.statement, p.binding, p.prepared, p.binding.Call
	p.caller.interprets = true
	defer func() { p.caller.interprets = false }()
	s.takeSnapshot(&p.frame)
	if err := s.checkNeeds(bound, s.settings.Users.Current, p.Catalog); err != nil {
		return err
	}
	args := make([]types.Value, len(call.Args))
	for i, arg := range call.Args {
		if args[i], err = expr.Evaluate(&p.env, arg); err != nil {
			return err
		}
	}
	resultTypes := call.Func.ResultTypes()
	out := types.NewVectors(len(resultTypes))
	for i, t := range resultTypes {
		out[i].Reset(t.Kind, 0)
	}
	if _, err := p.caller.Call(&p.env, call.Func, args, out); err != nil || !call.Func.HasColumns() {
		return err
	}
	if p.statement == nil { // It ended a transaction, which closed the portal.
		if p.statement, p.binding, p.prepared, p.stage = st, bound, prepared, started; p.cursor != nil {
			s.portals[p.cursor.Name] = p
		}
	}
	for _, column := range out {
		if column.Len() == 0 {
			column.AppendValue(types.Null())
		}
	}
	p.style, p.outputs = s.style(), &types.Batch{Columns: out, Sel: types.All(1)}
	return nil
}

// lendsTransaction reports whether a routine that the caller runs may end the transaction.
func (c *caller) lendsTransaction(r *expr.Routine) bool {
	return r.Procedure && len(r.Settings) == 0 && !r.SecurityDefiner && c.session.mayCommitIn(c.portal)
}
