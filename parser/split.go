package parser

// StatementLength measures the first statement of a script as psql does, without parsing it. It ends
// after a semicolon that is in no brackets and no BEGIN ATOMIC block, or with the text.
func StatementLength(script string) int {
	s := scanner{sql: script}
	t := s.next()
	for brackets, blocks, previous := 0, 0, (token{}); t.kind != endOfText; previous, t = t, s.next() {
		switch {
		case t.is("("):
			brackets++
		case t.is(")"):
			brackets = max(brackets-1, 0)
		case brackets > 0:
		case t.is("atomic") && previous.is("begin"), t.is("case") && blocks > 0:
			blocks++
		case t.is("end") && blocks > 0:
			blocks--
		case t.is(";") && blocks == 0:
			return t.end()
		}
	}
	return len(script)
}

// FirstToken returns where the first token of a text starts, or its length.
func FirstToken(sql string) int {
	s := scanner{sql: sql}
	s.skipBlanks()
	return min(s.pos, len(sql))
}

// ClientCopy reports whether a statement is a COPY whose data comes from the client, or goes to it.
func ClientCopy(sql string) (from, to bool) {
	if s := (scanner{sql: sql}); !s.next().is("copy") {
		return false, false
	}
	statements, err := Parse(sql)
	if err != nil {
		return false, false
	}
	stmt := statements[0].Node.GetCopyStmt()
	return stmt.Filename == "" && stmt.IsFrom, stmt.Filename == "" && !stmt.IsFrom
}
