package parser

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
)

// An extension is syntax that PostgreSQL's grammar lacks. It is overwritten in the text, byte for
// byte so that locations hold, and restored in the tree.
type extension struct {
	at      token
	restore func(statement *pg_query.Node) (ok bool)
}

// removeExtensions finds COMPRESSION name WITH (...) and CREATE ACCESS METHOD ... TYPE COMPRESSION.
func removeExtensions(sql string) (standard string, found []extension, err error) {
	var rewritten []byte
	overwrite := func(start, end int, replacement string) {
		if rewritten == nil {
			rewritten = []byte(sql)
		}
		copy(rewritten[start:end], replacement+strings.Repeat(" ", end-start))
	}
	var before [4]token // the nearest first
	var isDDL bool
	var depth, command int // command counts the commas between an ALTER TABLE's commands
	s := scanner{sql: sql}
	for t := s.next(); t.kind != endOfText; t = s.next() {
		switch {
		case before[0].kind == endOfText || before[0].is(";"):
			isDDL, depth, command = t.is("create") || t.is("alter"), 0, 0
		case !isDDL:
		case t.is("(") || t.is("["):
			depth++
		case t.is(")") || t.is("]"):
			depth--
		case t.is(",") && depth == 0:
			command++
		case t.is("compression") && before[0].is("type") && before[2].is("method") && before[3].is("access"):
			overwrite(t.start, t.end(), "TABLE")
			found = append(found, extension{t, restoreMethodType})
		case t.is("with") && before[1].is("compression") && s.peek().is("("):
			options, err := scanOptions(&s)
			if err != nil {
				return "", nil, err
			}
			overwrite(t.start, s.pos, "")
			found = append(found, extension{t, restoreOptions(t.start, command, options)})
		}
		before = [...]token{t, before[0], before[1], before[2]}
	}
	if rewritten == nil {
		return sql, nil, nil
	}
	return string(rewritten), found, nil
}

func restoreMethodType(statement *pg_query.Node) bool {
	create := statement.GetCreateAmStmt()
	if create != nil {
		create.Amtype = CompressionMethod
	}
	return create != nil
}

// scanOptions reads (name [=] value, ...).
func scanOptions(s *scanner) (options []*pg_query.Node, err error) {
	separator := s.next()
	for ; separator.is("(") && options == nil || separator.is(","); separator = s.next() {
		name, value := s.next(), s.next()
		if name.kind != word && name.kind != quotedName {
			return nil, errSyntax(name)
		}
		if value.is("=") {
			value = s.next()
		}
		if value.kind != plainString && value.kind != number && value.kind != word {
			return nil, errSyntax(value)
		}
		options = append(options, pg_query.MakeSimpleDefElemNode(name.value(), pg_query.MakeStrNode(value.value()), int32(name.start)))
	}
	if !separator.is(")") {
		return nil, errSyntax(separator)
	}
	return options, nil
}

// value returns what a name, a number or a plain string stands for.
func (t token) value() string {
	if t.kind != plainString && t.kind != quotedName {
		return strings.ToLower(t.text)
	}
	quote := t.text[:1]
	return strings.ReplaceAll(strings.TrimSuffix(t.text[1:], quote), quote+quote, quote)
}

func restoreOptions(location, command int, options []*pg_query.Node) func(*pg_query.Node) bool {
	return func(statement *pg_query.Node) bool {
		var column *pg_query.ColumnDef
		for _, element := range statement.GetCreateStmt().GetTableElts() {
			if def := element.GetColumnDef(); def != nil && int(def.Location) < location {
				column = def
			}
		}
		if commands := statement.GetAlterTableStmt().GetCmds(); command < len(commands) {
			column = alteredColumn(commands[command].GetAlterTableCmd())
		}
		if column.GetCompression() == "" || column.Fdwoptions != nil {
			return false
		}
		column.Fdwoptions = options
		return true
	}
}

// alteredColumn returns the column that a command adds, or makes one for SET COMPRESSION.
func alteredColumn(command *pg_query.AlterTableCmd) *pg_query.ColumnDef {
	if command.GetSubtype() == pg_query.AlterTableType_AT_SetCompression {
		column := &pg_query.ColumnDef{Colname: command.Name, Compression: command.Def.GetString_().GetSval(), Location: -1}
		command.Def = &pg_query.Node{Node: &pg_query.Node_ColumnDef{ColumnDef: column}}
	}
	return command.GetDef().GetColumnDef()
}
