package syntax

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/parser"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

func (p *reader) label() (label string) {
	if p.accept("<<") {
		label = p.name()
		p.expect(">>")
	}
	return label
}

func (p *reader) endLabel(label string) {
	if !p.atName() {
		return
	}
	switch t := p.advance(); {
	case label == "":
		p.failAt(t, pgerr.SyntaxError, `end label "%s" specified for unlabeled block`, t.Name())
	case label != t.Name():
		p.failAt(t, pgerr.SyntaxError, `end label "%s" differs from block's label "%s"`, t.Name(), label)
	}
}

func (p *reader) block(label string) *Block {
	b := &Block{Scope: p.enterScope(label, blockScope)}
	defer p.leaveScope()
	for declaring := p.at("declare"); declaring && p.err == nil && !p.at("begin"); {
		if p.at("<<") {
			p.failAt(p.token, pgerr.SyntaxError, "block label must be placed before DECLARE, not after")
		} else if !p.accept("declare") {
			p.declaration(b)
		}
	}
	b.Place = p.place("statement block")
	p.expect("begin")
	b.Body = p.statements()
	if p.accept("exception") {
		p.enterScope("", innerScope)
		b.SQLState = p.add(&Variable{Name: "sqlstate", Type: expr.Of(types.Text), Constant: true})
		b.SQLErrm = p.add(&Variable{Name: "sqlerrm", Type: expr.Of(types.Text), Constant: true})
		for p.expect("when"); p.err == nil; {
			if b.Handlers = append(b.Handlers, p.handler()); !p.accept("when") {
				break
			}
		}
		p.leaveScope()
	}
	p.expect("end")
	p.endLabel(label)
	return b
}

func (p *reader) handler() (h Handler) {
	for more := true; more; more = p.accept("or") {
		if p.accept("others") {
			h.Others = true
		} else {
			codes, _ := p.condition()
			h.Codes = append(h.Codes, codes...)
		}
	}
	p.expect("then")
	h.Body = p.statements()
	return h
}

// newName reads the name of something that is being declared.
func (p *reader) newName() string {
	t := p.token
	if _, duplicate := p.names.scope.names[t.Name()]; duplicate {
		p.failNear("duplicate declaration")
	}
	name := p.name()
	if hidden, _ := p.names.Find([]string{name}); hidden != nil && p.Shadowed != nil && p.err == nil {
		p.fail(p.Shadowed(pgerr.New(pgerr.DuplicateAlias, `variable "%s" shadows a previously defined variable`, name).At(int32(t.Start()))))
	}
	return name
}

func (p *reader) declaration(b *Block) {
	defer p.expect(";")
	v := &Variable{Line: p.place("").Line, Name: p.newName()}
	switch {
	case p.accept("alias"):
		p.expect("for")
		start := p.token
		parts := p.dottedName()
		if aliased, fields := p.names.Find(parts); aliased == nil || len(fields) > 0 {
			p.failAt(start, pgerr.UndefinedObject, `variable "%s" does not exist`, strings.Join(parts, "."))
		} else {
			p.alias(v.Name, aliased)
		}
		return
	case p.at("cursor", "scroll", "no"):
		v.Type, v.Cursor = expr.Of(types.Refcursor), p.boundCursor(v.Name)
	default:
		p.variableDeclaration(v)
	}
	b.Variables = append(b.Variables, p.add(v))
}

func (p *reader) variableDeclaration(v *Variable) {
	v.Constant = p.accept("constant")
	p.dataType(v)
	if p.accept("collate") {
		if name := p.dottedName(); p.err == nil {
			var err error
			v.Collation, err = p.Catalog.Collation(cmp.Or(v.Type.Typ, types.Record), name)
			p.fail(err)
		}
	}
	not := p.token
	if v.NotNull = p.accept("not"); v.NotNull {
		p.expect("null")
	}
	if p.accept(":=", "=", "default") {
		v.Default = p.expression(";")
	} else if v.NotNull {
		p.failAt(not, pgerr.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, v.Name)
	}
}

// dataType reads the type of a variable.
func (p *reader) dataType(v *Variable) {
	t := p.copiedType(v)
	if t.Typ == nil {
		t = p.namedType()
	}
	if t.Typ != nil && t.Typ != types.Record && (t.Typ.Category == types.CategoryPseudo || t.Typ == types.Unknown) {
		p.fail(pgerr.New(pgerr.FeatureNotSupported, `variable "%s" has pseudo-type %s`, v.Name, t.Typ))
	}
	v.Type = t
}

// copiedType reads %TYPE or %ROWTYPE if one comes next and names something.
func (p *reader) copiedType(declared *Variable) (t expr.Typed) {
	ahead := *p
	parts := ahead.dottedName()
	if !ahead.accept("%") {
		return t
	}
	var err error
	switch v, fields := p.names.Find(parts); {
	case ahead.accept("rowtype"):
		t, declared.Shape, err = p.Catalog.RowType(parts)
	case !ahead.accept("type"):
	case v != nil && len(fields) == 0:
		t, declared.Shape = v.Type, v.Shape
	case len(parts) > 1:
		t, err = p.Catalog.ColumnType(parts[:len(parts)-1], parts[len(parts)-1])
	default:
		t, err = p.Catalog.Type(typeNamed(parts[0]))
		if err != nil {
			return expr.Typed{}
		}
	}
	if t.Typ != nil {
		*p = ahead
	}
	p.fail(err)
	return t
}

func (p *reader) namedType() (t expr.Typed) {
	const cast = "SELECT NULL::"
	start := p.token
	for depth := 0; p.err == nil && !p.at(";", "collate", "not", "=", ":=", "default") && (depth > 0 || !p.at(",", ")")); p.advance() {
		switch {
		case p.atEnd():
			p.failNear("incomplete data type declaration")
		case p.at("("):
			depth++
		case p.at(")"):
			depth--
		}
	}
	if p.token == start {
		p.failNear("missing data type declaration")
	}
	if p.err != nil {
		return t
	}
	text := p.since(start.Start())
	statements, err := parser.Parse(cast + text)
	if err == nil {
		name := castType(statements[0].Node.GetSelectStmt())
		if name == nil {
			p.failAt(start, pgerr.SyntaxError, `invalid type name "%s"`, text)
			return t
		}
		t, err = p.Catalog.Type(name)
	}
	if err != nil {
		e := pgerr.From(err)
		if e.Position > 0 {
			e.Position += start.Start() - len(cast)
		}
		p.fail(e)
	}
	return t
}

// castType returns the type of SELECT NULL::type, or nil if the query is anything more.
func castType(sel *pg.SelectStmt) *pg.TypeName {
	targets := sel.GetTargetList()
	if len(targets) != 1 || sel.FromClause != nil || sel.WhereClause != nil {
		return nil
	}
	if target := targets[0].GetResTarget(); target.Name == "" && target.Val.GetTypeCast().GetArg().GetAConst() != nil {
		return target.Val.GetTypeCast().TypeName
	}
	return nil
}

func typeNamed(name string) *pg.TypeName {
	return &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(name)}, Location: -1}
}
