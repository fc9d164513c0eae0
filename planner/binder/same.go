package binder

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pgcalf/pgcalf/expr"
)

// same reports whether two expressions of one query mean the same. Each subquery has columns of
// its own, so subqueries are compared as they were written.
func (b *binder) same(x, y expr.Expr) bool {
	if equal := expr.Equal(x, y); equal || len(b.subLinks) == 0 {
		return equal
	}
	var originals []*expr.Subquery
	expr.Walk(x, func(e expr.Expr) bool {
		if sub, ok := e.(*expr.Subquery); ok {
			originals = append(originals, sub)
		}
		return true
	})
	var substitute func(expr.Expr) expr.Expr
	substitute = func(e expr.Expr) expr.Expr {
		sub, ok := e.(*expr.Subquery)
		if !ok {
			return expr.MapChildren(e, substitute)
		}
		i := slices.IndexFunc(originals, func(original *expr.Subquery) bool {
			written := b.subLinks[original.Body]
			return written != nil && sameSyntax(written.ProtoReflect(), b.subLinks[sub.Body].ProtoReflect())
		})
		if i < 0 {
			return e
		}
		b.comparedText = true
		return originals[i]
	}
	return originals != nil && expr.Equal(substitute(x), substitute(y))
}

// sameSyntax reports whether two parse trees differ only in their locations.
func sameSyntax(x, y protoreflect.Message) bool {
	fields := x.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		switch has := x.Has(field); {
		case field.Name() == "location":
		case has != y.Has(field):
			return false
		case has && !sameField(field, x.Get(field), y.Get(field)):
			return false
		}
	}
	return true
}

func sameField(field protoreflect.FieldDescriptor, x, y protoreflect.Value) bool {
	if field.Message() == nil {
		return x.Equal(y)
	}
	if !field.IsList() {
		return sameSyntax(x.Message(), y.Message())
	}
	xs, ys := x.List(), y.List()
	for i := range min(xs.Len(), ys.Len()) {
		if !sameSyntax(xs.Get(i).Message(), ys.Get(i).Message()) {
			return false
		}
	}
	return xs.Len() == ys.Len()
}
