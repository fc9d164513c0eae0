package syntax

// Scope is the names that a block or a loop declares.
type Scope struct {
	parent *Scope
	label  string
	kind   scopeKind
	names  map[string]declared
}

type scopeKind uint8

const (
	blockScope scopeKind = iota
	loopScope
	innerScope // of names alone: EXIT cannot leave it
)

type declared struct {
	*Variable
	order int // among all the names of the program
}

// Names is what can be named at some place.
type Names struct {
	scope *Scope
	count int // of the names that were declared before it
}

// IsRow reports whether the variable has fields.
func (v *Variable) IsRow() bool { return v.Type.Typ != nil && v.Type.Typ.IsRecord() }

// Find returns the variable that a dotted name begins with, or nil, and the parts that remain. Only a
// variable that has fields may be followed by any.
func (n Names) Find(parts []string) (*Variable, []string) {
	for s := n.scope; s != nil; s = s.parent {
		if v := n.findIn(s, parts); v != nil {
			return v, parts[1:]
		}
		if len(parts) > 1 && s.label == parts[0] {
			if v := n.findIn(s, parts[1:]); v != nil {
				return v, parts[2:]
			}
		}
	}
	return nil, nil
}

func (n Names) findIn(s *Scope, parts []string) *Variable {
	if d, ok := s.names[parts[0]]; ok && d.order < n.count && (len(parts) == 1 || d.IsRow()) {
		return d.Variable
	}
	return nil
}

func (p *reader) enterScope(label string, kind scopeKind) *Scope {
	p.names.scope = &Scope{parent: p.names.scope, label: label, kind: kind, names: map[string]declared{}}
	return p.names.scope
}

func (p *reader) leaveScope() { p.names.scope = p.names.scope.parent }

// add gives a variable a slot, and its name in the current scope.
func (p *reader) add(v *Variable) *Variable {
	v.Slot = len(p.program.Variables)
	p.program.Variables = append(p.program.Variables, v)
	p.alias(v.Name, v)
	return v
}

func (p *reader) alias(name string, v *Variable) {
	p.names.scope.names[name] = declared{v, p.names.count}
	p.names.count++
}
