package schemachange

import (
	"fmt"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/storage"
	"github.com/pgcalf/pgcalf/types"
)

// Announce logs how far a sequence has come, if it is published and that is news. It follows each
// use, before the values are given out. own has the transaction's changes, and committed does not.
func Announce(tx *storage.Tx, counter *storage.Sequence, sequence *catalog.Relation, own, committed *catalog.Snapshot) error {
	// Others know the sequence by its committed name. If they cannot see this counter, neither can a subscriber yet.
	known := committed.Relation(sequence.OID)
	private := known == nil || known.Storage != sequence.Storage
	if !private {
		own, sequence = committed, known
	}
	return counter.Announce(func(bound storage.SequenceState) (bool, error) {
		var publications []catalog.PublicationRef
		for p := range own.Publications() {
			if p.Sequences && own.PublishesSequence(p, sequence) {
				publications = append(publications, p.Ref())
			}
		}
		if publications == nil {
			return false, nil
		}
		step := advance(nameIn(own, sequence), bound)
		step.Publications = publications
		return true, logSteps(tx, []Step{step}, private)
	})
}

func advance(sequence name, to storage.SequenceState) Step {
	return Step{Kind: Advance, Schema: sequence.schema, Name: sequence.name, State: to}
}

func sequenceOptions(s *catalog.Sequence) string {
	cycle := "NO CYCLE"
	if s.Cycle {
		cycle = "CYCLE"
	}
	return fmt.Sprintf("START %d INCREMENT %d MINVALUE %d MAXVALUE %d CACHE %d %s", s.Start, s.Increment, s.Min, s.Max, s.Cache, cycle)
}

func sequenceDefinition(s *catalog.Sequence) string {
	return "AS " + types.ByOID(s.Type).SQLName + " " + sequenceOptions(s)
}

func (s *script) compareSequence(p *catalog.Publication, old, now *catalog.Relation) {
	was, is := old != nil && s.before.PublishesSequence(p, old), now != nil && s.after.PublishesSequence(p, now)
	switch {
	case !p.DDL:
	case old == nil && is && !now.Sequence.Identity:
		s.createSequence(p, now)
	case now == nil && was && !old.Sequence.Identity:
		s.run(p, finishing, Change, nameIn(s.before, old), "DROP SEQUENCE "+nameIn(s.before, old).String())
	case was && now != nil:
		s.alterSequence(p, old, now)
	}
	if p.Sequences && is && (old == nil || old.Storage != now.Storage) {
		s.add(p, finishing, advance(nameIn(s.after, now), s.Env.Session.Database().Sequence(now.Storage).Bound()))
	}
}

// createSequence makes one that an older table is to own as a change to that table, and so with the same owner.
func (s *script) createSequence(p *catalog.Publication, sequence *catalog.Relation) {
	n := nameIn(s.after, sequence)
	kind, on := Create, n
	if table := s.before.Relation(sequence.Sequence.Table); table != nil {
		kind, on = Change, nameIn(s.before, table)
	}
	s.needSchema(p, n.schema)
	s.run(p, makingSequences, kind, on, "CREATE SEQUENCE "+n.String()+" "+sequenceDefinition(sequence.Sequence))
	if sequence.Sequence.Table != 0 {
		s.setOwningColumn(p, sequence)
	}
}

func (s *script) alterSequence(p *catalog.Publication, old, now *catalog.Relation) {
	n := nameIn(s.after, now)
	s.rename(p, renamingParts, "SEQUENCE", nameIn(s.before, old), n) // after its table, which takes it along
	if definition := sequenceDefinition(now.Sequence); definition != sequenceDefinition(old.Sequence) {
		// The subscriber's own value may be out of the new bounds.
		if was, is := old.Sequence, now.Sequence; is.Min > was.Min || is.Max < was.Max {
			definition += fmt.Sprint(" RESTART ", s.Env.Session.Database().Sequence(now.Storage).Bound().Last)
		}
		s.run(p, givingDefaults, Change, n, "ALTER SEQUENCE "+n.String()+" "+definition)
	}
	if now.Sequence.Table != old.Sequence.Table || now.Sequence.Column != old.Sequence.Column {
		s.setOwningColumn(p, now)
	}
}

func (s *script) setOwningColumn(p *catalog.Publication, sequence *catalog.Relation) {
	n, owner := nameIn(s.after, sequence), "NONE"
	if table := versionOf(s.after, p, s.after.Relation(sequence.Sequence.Table)); table != nil && table.has(sequence.Sequence.Column) {
		owner = table.name().String() + "." + quoted(table.Columns[sequence.Sequence.Column].Name)
	}
	s.run(p, givingDefaults, Change, n, "ALTER SEQUENCE "+n.String()+" OWNED BY "+owner)
}
