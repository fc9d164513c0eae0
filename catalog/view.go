package catalog

import (
	"slices"
	"strings"
)

// ViewRule is the name of the rule that PostgreSQL keeps a view's query in. Here it has the view's OID.
const ViewRule = "_RETURN"

// CheckOption says which conditions a row must meet when it is written through a view.
type CheckOption string

// The values of the option check_option.
const (
	NoCheckOption CheckOption = ""
	CheckLocal    CheckOption = "local"
	CheckCascaded CheckOption = "cascaded"
)

// The options of a view.
const (
	CheckOptionName = "check_option"
	SecurityBarrier = "security_barrier"
	SecurityInvoker = "security_invoker"
)

func (r *Relation) option(name string) Option {
	if i := slices.IndexFunc(r.Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return r.Options[i]
	}
	return Option{}
}

// CheckOption returns that of a view.
func (r *Relation) CheckOption() CheckOption {
	return CheckOption(strings.ToLower(r.option(CheckOptionName).Value))
}

// IsBarrier reports whether a view hides the rows that it leaves out from the conditions of its readers.
func (r *Relation) IsBarrier() bool { return r.isOn(SecurityBarrier) }

// IsSecurityInvoker reports whether a view reads its relations as the current user, and not as its owner.
func (r *Relation) IsSecurityInvoker() bool { return r.isOn(SecurityInvoker) }

func (r *Relation) isOn(name string) bool {
	option := r.option(name)
	if option.Name == "" {
		return false
	}
	on, _ := option.Bool()
	return on
}

// KindMaterialized is a materialized view, which has a Query and storage too.
const KindMaterialized RelationKind = 'm'

// HoldsRows reports whether a relation of the kind is read, indexed and vacuumed as a table is.
func (k RelationKind) HoldsRows() bool { return k == KindTable || k == KindMaterialized }

// String is what messages call a relation of the kind.
func (k RelationKind) String() string {
	return map[RelationKind]string{
		KindTable: "table", KindView: "view", KindMaterialized: "materialized view", KindIndex: "index", KindSequence: "sequence", KindComposite: "composite type",
	}[k]
}
