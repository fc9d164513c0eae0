package session

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/executor/trigger"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/session/plpgsql"
	"github.com/pgcalf/pgcalf/types"
)

// triggerSession is the session as the triggers of a frame's statement see it.
type triggerSession struct {
	keySession
	caller *caller
}

// A triggerFunction is a trigger.Function in PL/pgSQL.
type triggerFunction struct {
	plpgsql.Trigger
	caller *caller
	firing binder.Firing
}

func (s triggerSession) Function(table *catalog.Relation, t *catalog.Trigger, event catalog.TriggerEvent) trigger.Function {
	snapshot := s.Catalog()
	return &triggerFunction{caller: s.caller, firing: binder.Firing{Table: table, Trigger: t}, Trigger: plpgsql.Trigger{
		OID: t.OID, Function: snapshot.Function(t.Function), Name: t.Name, When: t.Timing.String(), Level: t.Level(), Operation: event.String(),
		Table: table, SchemaName: snapshot.Schema(table.Schema).Name, Args: t.Args,
	}}
}

func (f *triggerFunction) Call(newRow, oldRow, result []types.Value, tables *trigger.Transitions) (returnedRow bool, err error) {
	c, s := f.caller, f.caller.session
	if err := c.checkDepth(); err != nil {
		return false, err
	}
	h := c.enterHost(&c.frame.env, f.Function.Volatility == catalog.Volatile)
	defer h.leave()
	h.firing, h.transitions = f.firing, tables
	err = s.inFunction(f.Function, func() (err error) {
		returnedRow, err = s.procedural.runtime.Fire(h, &f.Trigger, newRow, oldRow, result)
		return err
	})
	return returnedRow, err
}

// TriggerDepth is pg_trigger_depth.
func (s *Session) TriggerDepth() (depth int) {
	for _, h := range s.procedural.hosts.live() {
		if h.firing.Trigger != nil {
			depth++
		}
	}
	return depth
}

// firing returns the trigger of the innermost call, if that is of one.
func (p *procedural) firing() binder.Firing {
	if hosts := p.hosts.live(); len(hosts) > 0 {
		return hosts[len(hosts)-1].firing
	}
	return binder.Firing{}
}

// transitions returns the tables of the innermost trigger that has any. A function that it calls may read its cursor.
func (p *procedural) transitions() *trigger.Transitions {
	for _, h := range slices.Backward(p.hosts.live()) {
		if h.transitions != nil {
			return h.transitions
		}
	}
	return nil
}

// onlyFires reports whether a caller is running a trigger, and has no table open that its triggers do not know of.
func (c *caller) onlyFires() bool {
	if !c.frame.triggers.Firing() {
		return false
	}
	if c.portal == nil {
		return true
	}
	node := c.portal.statement.Node
	return node.GetCopyStmt().GetIsFrom() || node.GetTruncateStmt() != nil || node.GetConstraintsSetStmt() != nil
}

// nameDeferrable adds the constraint of a trigger and those of its copies to a list, if it is deferrable.
func (s *Session) nameDeferrable(c *catalog.Constraint, named *[]types.OID) bool {
	table, _ := s.Catalog().Constraint(c.OID)
	original := table.TriggerOf(c)
	if !original.Deferrable {
		return false
	}
	for _, member := range s.Catalog().Family(table) {
		if i := member.FindTrigger(original.Name); i >= 0 {
			*named = append(*named, member.Triggers[i].Constraint)
		}
	}
	return true
}
