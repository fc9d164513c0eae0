package session

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/expr"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/planner/binder"
	"github.com/pgcalf/pgcalf/types"
)

// domainCheckers keeps the compiled constraints of the domains whose values have been read as input.
type domainCheckers struct {
	snapshot *catalog.Snapshot
	idle     map[*types.Type]*domainChecker
	depth    int
}

// maxDomainDepth bounds the checks that call a function which reads such input again.
const maxDomainDepth = 32

type domainChecker struct {
	frame
	program *expr.Program
	input   []*types.Vector
}

// CheckDomain checks a value against the constraints of a domain. Only the session's goroutine may call it.
func (s *Session) CheckDomain(domain *types.Type, v types.Value) error {
	if snapshot := s.Catalog(); s.domains.snapshot != snapshot {
		s.domains.snapshot, s.domains.idle = snapshot, map[*types.Type]*domainChecker{}
	}
	s.domains.depth++
	defer func() { s.domains.depth-- }()
	if s.domains.depth > maxDomainDepth {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
	}
	idle := s.domains.idle
	checker := idle[domain]
	if checker == nil {
		cast, err := binder.DomainCast(s.binderContext(&resolver{session: s}), domain)
		if err != nil {
			return err
		}
		checker = &domainChecker{program: expr.Compile(cast, expr.Layout{Columns: []expr.ColumnID{expr.DomainValue}}), input: types.NewVectors(1)}
		s.initFrame(&checker.frame)
	}
	delete(idle, domain) // a check may read input of the same domain
	checker.input[0].Fill(domain.Kind, v, 1)
	checker.input[0].Const = false
	s.refreshFrame(&checker.frame)
	err := checker.Env.Interrupted()
	if err == nil {
		_, err = checker.program.Eval(checker.Env, checker.input, types.All(1))
	}
	idle[domain] = checker
	return err
}

// CheckLabel refuses a label that this transaction added to an enum, as PostgreSQL does.
func (s *Session) CheckLabel(enum *types.Type, label types.Label) error {
	if !s.tx.catalog.Dirty() {
		return nil
	}
	if committed := s.database.catalog.Snapshot().Definition(enum.OID); committed != nil &&
		slices.ContainsFunc(committed.Labels, func(l types.Label) bool { return l.OID == label.OID }) {
		return nil
	}
	return pgerr.New(pgerr.UnsafeNewEnumValueUsage, `unsafe use of new value "%s" of enum type %s`, label.Name, enum).
		WithHint("New enum values must be committed before they can be used.")
}
