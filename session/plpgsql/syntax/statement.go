package syntax

import (
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

// statements reads up to the keyword that ends a list.
func (p *reader) statements() (list []Stmt) {
	if p.depth++; p.depth > maxDepth {
		p.failAt(p.token, pgerr.StatementTooComplex, "stack depth limit exceeded")
	}
	for !p.atEnd() && (!p.at("end", "else", "elsif", "elseif", "when", "exception") || p.atAssignment()) {
		if !p.accept("null") {
			list = append(list, p.statement())
		}
		p.expect(";")
	}
	p.depth--
	return list
}

// atAssignment lets a variable have the name of an unreserved keyword.
func (p *reader) atAssignment() bool {
	next := p.peek()
	return p.atName() && (next.Is(":=") || next.Is("=") || next.Is("[") || next.Is("."))
}

func (p *reader) statement() Stmt {
	if p.atAssignment() {
		return p.assignment()
	}
	labelled := p.at("<<")
	label := p.label()
	keyword := strings.ToLower(p.token.Text())
	switch keyword {
	case "declare", "begin":
		return p.block(label)
	case "loop", "while":
		return p.whileLoop(label)
	case "for":
		return p.forLoop(label)
	case "foreach":
		return p.forEach(label)
	}
	if labelled || !p.token.IsName() {
		p.unexpected()
		return nil
	}
	return p.unlabelled(keyword)
}

func (p *reader) unlabelled(keyword string) Stmt {
	switch keyword {
	case "if":
		return p.ifStatement()
	case "case":
		return p.caseStatement()
	case "exit", "continue":
		return p.exit()
	case "return":
		return p.returnStatement()
	case "raise":
		return p.raise()
	case "assert":
		return p.assert()
	case "get":
		return p.getDiagnostics()
	case "perform":
		return p.perform()
	case "execute":
		return p.execute()
	case "call", "do":
		return &Call{p.place(strings.ToUpper(keyword)), p.check(p.until(false, ";"))}
	case "open":
		return p.open()
	case "fetch", "move":
		return p.fetch()
	case "close":
		place := p.place("CLOSE")
		p.advance()
		return &Close{place, p.cursorVariable()}
	case "commit", "rollback":
		stmt := &EndTransaction{Place: p.place(strings.ToUpper(keyword)), Commit: p.advance().Is("commit")}
		if p.accept("and") {
			stmt.Chain = !p.accept("no")
			p.expect("chain")
		}
		return stmt
	}
	if isReserved(p.token) {
		p.unexpected()
	}
	return p.sqlStatement()
}

func (p *reader) assignment() Stmt {
	stmt, start := &Assign{Place: p.place("assignment")}, p.token.Start()
	v, fields := p.assignable()
	if stmt.Target.Variable = v; len(fields) > 0 {
		stmt.Target.Field = fields[0]
	}
	if stmt.Partial = len(fields) > 1 || p.at("["); p.at("[") {
		p.until(true, ":=", "=")
	}
	sign := p.token
	p.oneOf(":=", "=")
	stmt.Value = p.until(true, ";")
	stmt.Value.Assignment = p.since(start)
	if stmt.Partial && p.err == nil {
		stmt.Value.Text = p.source[start:sign.Start()] + ", "[:len(sign.Text())] + p.since(sign.End())
		stmt.Value.offset = start
	}
	p.check(stmt.Value)
	return stmt
}

func (p *reader) ifStatement() Stmt {
	stmt := &Choice{Place: p.place("IF")}
	p.advance()
	for more := true; more; more = p.accept("elsif", "elseif") {
		stmt.Branches = append(stmt.Branches, p.branch(p.expression("then")))
	}
	if p.accept("else") {
		stmt.Else = p.statements()
	}
	p.expect("end", "if")
	return stmt
}

func (p *reader) branch(condition *SQL) Branch {
	p.expect("then")
	return Branch{condition, p.statements()}
}

func (p *reader) caseStatement() Stmt {
	stmt := &Choice{Place: p.place("CASE")}
	p.enterScope("", innerScope)
	defer p.leaveScope()
	if p.advance(); !p.at("when") {
		stmt.Subject = p.expression("when")
		stmt.Holder = p.add(&Variable{Name: "__Case__Variable_" + strconv.Itoa(len(p.program.Variables)) + "__"})
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		condition := p.expression("then")
		if stmt.Holder != nil {
			condition = &SQL{Text: `"` + stmt.Holder.Name + `" IN (` + condition.Text + ")", Names: p.names, Expression: true}
		}
		stmt.Branches = append(stmt.Branches, p.branch(condition))
	}
	if stmt.Exhaustive = !p.accept("else"); !stmt.Exhaustive {
		stmt.Else = p.statements()
	}
	p.expect("end", "case")
	return stmt
}

func (p *reader) loopBody(loop *Loop) {
	p.expect("loop")
	loop.Body = p.statements()
	p.expect("end", "loop")
	p.endLabel(loop.Scope.label)
	p.leaveScope()
}

func (p *reader) whileLoop(label string) Stmt {
	loop := &Loop{Place: p.place("LOOP"), Scope: p.enterScope(label, loopScope)}
	if p.accept("while") {
		loop.Kind, loop.Condition = "WHILE", p.expression("loop")
	}
	p.loopBody(loop)
	return loop
}

func (p *reader) forLoop(label string) Stmt {
	loop := Loop{Place: p.place("FOR over SELECT rows"), Scope: p.enterScope(label, loopScope)}
	p.advance()
	variables := *p // What they are depends on what follows them.
	var names [][]string
	for more := true; more; more = p.accept(",") {
		names = append(names, p.dottedName())
	}
	p.expect("in")
	name := names[0][len(names[0])-1]
	if v := p.peekVariable(); v != nil && v.Type.Typ == types.Refcursor {
		if len(names) > 1 {
			p.failAt(variables.token, pgerr.SyntaxError, "cursor FOR loop must have only one target variable")
		}
		return p.forCursor(loop, name)
	}
	stmt := &ForQuery{Loop: loop}
	if p.at("execute") {
		stmt.Kind, stmt.Query = "FOR over EXECUTE statement", p.query("loop")
	} else {
		reverse := p.peekVariable() == nil && p.accept("reverse")
		first := p.until(true, "loop", "..")
		switch {
		case p.at("..") && len(names) > 1:
			p.failAt(variables.token, pgerr.SyntaxError, "integer FOR loop must have only one target variable")
		case p.accept(".."):
			return p.forRange(&ForRange{Loop: loop, From: p.check(first), Reverse: reverse}, name)
		case reverse:
			p.failAt(variables.token, pgerr.SyntaxError, "cannot specify REVERSE in query FOR loop")
		}
		first.Expression = false
		stmt.Query.SQL = p.check(first)
	}
	if len(names) == 1 && variables.peekVariable() == nil {
		p.failAt(variables.token, pgerr.SyntaxError, "loop variable of loop over rows must be a record variable or list of scalar variables")
	}
	stmt.Into = variables.into(false)
	p.fail(variables.err)
	p.loopBody(&stmt.Loop)
	return stmt
}

func (p *reader) forRange(stmt *ForRange, counter string) Stmt {
	stmt.Kind, stmt.To = "FOR with integer loop variable", p.expression("loop", "by")
	if p.accept("by") {
		stmt.By = p.expression("loop")
	}
	stmt.Counter = p.add(&Variable{Name: counter, Type: expr.Of(types.Int4)})
	p.loopBody(&stmt.Loop)
	return stmt
}

func (p *reader) forEach(label string) Stmt {
	stmt := &ForEach{Loop: Loop{Place: p.place("FOREACH over array"), Scope: p.enterScope(label, loopScope)}}
	p.advance()
	stmt.Into = p.into(false)
	if p.accept("slice") {
		slice, err := strconv.ParseInt(p.token.Text(), 10, 32)
		if stmt.Slice = int(slice); err != nil {
			p.unexpected()
		}
		p.advance()
	}
	p.expect("in", "array")
	stmt.Array = p.expression("loop")
	p.loopBody(&stmt.Loop)
	return stmt
}

func (p *reader) exit() Stmt {
	start := p.token
	stmt := &Exit{Place: p.place(strings.ToUpper(start.Text())), Continue: p.advance().Is("continue"), Target: p.names.scope}
	label := ""
	if p.atName() {
		start = p.token
		label = p.name()
	}
	for stmt.Target != nil && (label == "" && stmt.Target.kind != loopScope || label != "" && stmt.Target.label != label) {
		stmt.Target = stmt.Target.parent
	}
	switch {
	case stmt.Target == nil && label != "":
		p.failAt(start, pgerr.SyntaxError, `there is no label "%s" attached to any block or loop enclosing this statement`, label)
	case stmt.Target == nil && stmt.Continue:
		p.failAt(start, pgerr.SyntaxError, "CONTINUE cannot be used outside a loop")
	case stmt.Target == nil:
		p.failAt(start, pgerr.SyntaxError, "EXIT cannot be used outside a loop, unless it has a label")
	case stmt.Continue && stmt.Target.kind != loopScope:
		p.failAt(start, pgerr.SyntaxError, `block label "%s" cannot be used in CONTINUE`, label)
	}
	if p.accept("when") {
		stmt.Condition = p.expression(";")
	}
	return stmt
}

func (p *reader) returnStatement() Stmt {
	stmt := &Return{Place: p.place("RETURN")}
	start := p.advance()
	if p.at("next", "query") {
		if stmt.Kind += " " + strings.ToUpper(p.advance().Text()); !p.ReturnsSet {
			p.failAt(start, pgerr.DatatypeMismatch, "cannot use %s in a non-SETOF function", stmt.Kind)
		}
		if stmt.Next = p.previous.Is("next"); !stmt.Next {
			return &ReturnQuery{stmt.Place, p.query(";")}
		}
	}
	const refusal = "%s cannot have a parameter in %s"
	switch ends := p.ReturnsSet && !stmt.Next; {
	case !ends && !p.HasOutputs && (!p.ReturnsVoid || stmt.Next):
		stmt.Value = p.expression(";")
	case p.at(";"):
	case ends:
		p.fail(pgerr.New(pgerr.DatatypeMismatch, refusal, stmt.Kind, "function returning set").
			WithHint("Use RETURN NEXT or RETURN QUERY.").At(int32(p.token.Start())))
	case p.ReturnsVoid && p.Procedure:
		p.failAt(p.token, pgerr.SyntaxError, refusal, stmt.Kind, "a procedure")
	case p.ReturnsVoid:
		p.failAt(p.token, pgerr.DatatypeMismatch, refusal, stmt.Kind, "function returning void")
	default:
		p.failAt(p.token, pgerr.DatatypeMismatch, refusal, stmt.Kind, "function with OUT parameters")
	}
	return stmt
}
