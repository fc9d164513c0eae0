package expr

// LooksLikeCall reports whether e is printed so that it needs no parentheses as the key of an index.
func LooksLikeCall(e Expr) bool {
	switch e := e.(type) {
	case *Call:
		return e.Syntax == FunctionSyntax || e.Syntax == KeywordSyntax
	case *Coalesce, *NullIf, *Extremum:
		return true
	}
	return false
}
