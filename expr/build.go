package expr

import "github.com/pgcalf/pgcalf/types"

// NewConst returns a constant without a type modifier.
func NewConst(t *types.Type, value types.Value) *Const { return &Const{Of(t), value} }

// NewBool returns TRUE or FALSE.
func NewBool(b bool) *Const { return NewConst(types.Bool, types.BoolValue(b)) }

// NewNull returns a NULL.
func NewNull(t Typed) *Const { return &Const{t, types.Null()} }

var compareOps = [...]struct {
	symbol            string
	commuted, negated CompareOp
}{
	Eq:          {"=", Eq, Ne},
	Ne:          {"<>", Ne, Eq},
	Lt:          {"<", Gt, Ge},
	Le:          {"<=", Ge, Gt},
	Gt:          {">", Lt, Le},
	Ge:          {">=", Le, Lt},
	Distinct:    {"IS DISTINCT FROM", Distinct, NotDistinct},
	NotDistinct: {"IS NOT DISTINCT FROM", NotDistinct, Distinct},
}

// Commuted is the comparison that gives the same answer with the sides swapped.
func (op CompareOp) Commuted() CompareOp { return compareOps[op].commuted }

// Negated is the comparison that gives the opposite answer.
func (op CompareOp) Negated() CompareOp { return compareOps[op].negated }

func (op CompareOp) String() string { return compareOps[op].symbol }

// Holds reports whether op is true of two values, not NULL, that a comparator put in the given order.
func (op CompareOp) Holds(order int) bool {
	switch op {
	case Eq, NotDistinct:
		return order == 0
	case Lt:
		return order < 0
	case Le:
		return order <= 0
	case Gt:
		return order > 0
	case Ge:
		return order >= 0
	default:
		return order != 0
	}
}
