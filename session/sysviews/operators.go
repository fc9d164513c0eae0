package sysviews

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/types"
)

const (
	operatorCatalog oid = 2617
	castCatalog     oid = 2605
	opclassCatalog  oid = 2616
	opfamilyCatalog oid = 2753
)

func operatorCatalogs() []definition {
	return []definition{
		declare(operatorCatalog, "pg_operator", listOperators),
		declare(castCatalog, "pg_cast", listCasts),
		declare(opfamilyCatalog, "pg_opfamily", listOperatorFamilies),
		declare(2602, "pg_amop", listFamilyOperators),
	}
}

type operatorFact struct {
	id                  oid
	symbol              string
	left, right         oid
	commutator, negator oid
	merges, hashes      bool
}

type operator struct {
	operatorFact
	f *expr.Func
}

type cast struct {
	expr.CastRule
	id, extension oid
}

// operatorList has the operators and casts of the registry, whether or not their extensions are installed.
type operatorList struct {
	operators []operator
	casts     []cast
}

var (
	operatorsOnce  sync.Once
	operatorsBuilt operatorList
)

func allOperators() *operatorList {
	operatorsOnce.Do(func() {
		operatorsBuilt.add(Registry().All(), 0)
		for _, e := range builtins().extensions {
			operatorsBuilt.add(e.Family, e.OID)
		}
	})
	return &operatorsBuilt
}

func (l *operatorList) add(family expr.Family, extension oid) {
	const firstCastOID = 10000 // PostgreSQL also just counts them.
	for _, rule := range family.Casts {
		l.casts = append(l.casts, cast{rule, oid(firstCastOID + len(l.casts)), extension})
	}
	for _, f := range family.Funcs {
		if f.Operator == "" {
			continue
		}
		// One that PostgreSQL has not built in shares the OID of its function.
		fact := operatorFact{id: f.OID, symbol: f.Operator, right: f.Args[len(f.Args)-1].OID}
		if len(f.Args) == 2 {
			fact.left = f.Args[0].OID
		}
		if i := slices.IndexFunc(operatorFacts[:], func(known operatorFact) bool {
			return known.left == fact.left && known.right == fact.right && known.symbol == fact.symbol
		}); i >= 0 {
			fact = operatorFacts[i]
		}
		if fact.id != 0 {
			l.operators = append(l.operators, operator{fact, f})
		}
	}
}

// schemaOfMember returns where the members of an extension are, or 0 if it is not installed. No extension means the built-ins.
func schemaOfMember(snapshot *catalog.Snapshot, extension oid) oid {
	if extension == 0 {
		return catalog.SystemSchemaOID
	}
	if e := snapshot.Extension(extension); e != nil {
		return e.Schema
	}
	return 0
}

// operatorsOf yields the operators of a database, each with its schema.
func operatorsOf(snapshot *catalog.Snapshot) iter.Seq2[*operator, oid] {
	return func(yield func(*operator, oid) bool) {
		all := allOperators().operators
		for i := range all {
			if schema := schemaOfMember(snapshot, all[i].f.Extension); schema != 0 && !yield(&all[i], schema) {
				return
			}
		}
	}
}

func operatorByOID(snapshot *catalog.Snapshot, id oid) (_ *operator, schema oid) {
	for o, schema := range operatorsOf(snapshot) {
		if o.id == id {
			return o, schema
		}
	}
	return nil, 0
}

type pgOperator struct {
	OID                                             oid
	OprName                                         name
	OprNamespace, OprOwner                          oid
	OprKind                                         char
	OprCanMerge, OprCanHash                         bool
	OprLeft, OprRight, OprResult, OprCom, OprNegate oid
	OprCode, OprRest, OprJoin                       regproc
}

func listOperators(s *source, add func(pgOperator)) {
	for o, schema := range operatorsOf(s.Snapshot) {
		row := pgOperator{
			OID: o.id, OprName: name(o.symbol), OprNamespace: schema, OprOwner: catalog.SuperuserOID, OprKind: 'b', OprCanMerge: o.merges, OprCanHash: o.hashes,
			OprLeft: o.left, OprRight: o.right, OprResult: o.f.Result.OID, OprCom: o.commutator, OprNegate: o.negator, OprCode: regproc(o.f.OID),
		}
		if o.left == 0 {
			row.OprKind = 'l'
		}
		add(row)
	}
}

type pgCast struct {
	OID, CastSource, CastTarget, CastFunc oid
	CastContext, CastMethod               char
}

func listCasts(s *source, add func(pgCast)) {
	for _, c := range allOperators().casts {
		row := pgCast{OID: c.id, CastSource: c.Source.OID, CastTarget: c.Target.OID, CastContext: char("iae"[c.Context]), CastMethod: 'b'}
		if c.Func != nil && c.Func.OID != 0 {
			row.CastFunc, row.CastMethod = c.Func.OID, 'f'
		}
		if schemaOfMember(s.Snapshot, c.extension) != 0 {
			add(row)
		}
	}
}

// searches reports whether bare names are looked for in a schema.
func (n names) searches(schema oid) bool {
	for searched := range n.session.Catalog().SearchSchemas(n.session.Settings().SearchPath, true) {
		if searched.OID == schema {
			return true
		}
	}
	return false
}

// operatorsNamed lists the operators with a symbol in a schema or, if that is "", in the search path.
func (n names) operatorsNamed(schema, symbol string) (found []*operator) {
	snapshot := n.session.Catalog()
	for o, in := range operatorsOf(snapshot) {
		if o.symbol == symbol && (schema == "" && n.searches(in) || snapshot.Schema(in).Name == schema) {
			found = append(found, o)
		}
	}
	return found
}

// operatorName is the text of a regoper or a regoperator.
func (n names) operatorName(regType *types.Type, id oid) (string, bool) {
	o, schema := operatorByOID(n.session.Catalog(), id)
	if o == nil {
		return "", false
	}
	spelled := o.symbol
	if !n.searches(schema) || regType == types.Regoper && len(n.operatorsNamed("", o.symbol)) > 1 {
		spelled = types.QuoteIdentifier(n.session.Catalog().Schema(schema).Name) + "." + spelled
	}
	if regType == types.Regoper {
		return spelled, true
	}
	operands := []string{"NONE", "NONE"}
	for i, t := range o.f.Args {
		operands[2-len(o.f.Args)+i] = n.typeName(t)
	}
	return spelled + "(" + strings.Join(operands, ",") + ")", true
}

// operatorOID finds the operator that a regoper or a regoperator names.
func (n names) operatorOID(regType *types.Type, written string) (_ oid, err error) {
	symbol := written
	var operands []oid
	if regType == types.Regoperator {
		if symbol, operands, err = n.operands(written); err != nil {
			return 0, err
		}
	}
	parts, ok := splitName(symbol)
	if !ok {
		return 0, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	schema, symbol, err := n.unqualify(parts)
	if err != nil {
		return 0, err
	}
	found := slices.DeleteFunc(n.operatorsNamed(schema, symbol), func(o *operator) bool {
		return operands != nil && (o.left != operands[0] || o.right != operands[1])
	})
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", written)
	case 1:
		return found[0].id, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", written)
}

// operands splits a regoperator into its name and its two types, of which NONE is 0.
func (n names) operands(written string) (symbol string, operands []oid, _ error) {
	symbol, typeNames, err := splitSignature(written)
	switch {
	case err != nil:
		return "", nil, err
	case len(typeNames) == 1:
		return "", nil, pgerr.New(pgerr.UndefinedParameter, "missing argument").WithHint("Use NONE to denote the missing argument of a unary operator.")
	case len(typeNames) != 2:
		return "", nil, pgerr.New(pgerr.TooManyArguments, "too many arguments").WithHint("Provide two argument types for operator.")
	}
	operands = make([]oid, 2)
	for i, typeName := range typeNames {
		if !strings.EqualFold(typeName, "none") && err == nil {
			operands[i], err = n.typeOID(typeName)
		}
	}
	return symbol, operands, err
}
