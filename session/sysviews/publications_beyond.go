package sysviews

import "github.com/pgcalf/pgcalf/catalog"

// ownPublicationViews show what PostgreSQL's publications and subscriptions lack.
func ownPublicationViews() []definition {
	return []definition{
		declare(12900, "pgcalf_publications", listPublicationExtras),
		declare(12901, "pgcalf_publication_sequences", listPublishedSequences),
		declare(12902, "pgcalf_subscriptions", listSubscriptionExtras),
	}
}

type publicationExtras struct {
	PubName              name
	PubDDL, PubSequences bool
}

func listPublicationExtras(s *source, add func(publicationExtras)) {
	for _, p := range s.publicationsByAge() {
		add(publicationExtras{name(p.Name), p.DDL, p.Sequences})
	}
}

type subscriptionExtras struct {
	SubName              name
	SubDDL, SubSequences bool
}

func listSubscriptionExtras(s *source, add func(subscriptionExtras)) {
	for sub := range s.databases().Subscriptions() {
		if sub.Database == s.env.Session.Authority().Database {
			add(subscriptionExtras{name(sub.Name), sub.DDL, sub.Sequences})
		}
	}
}

// A publishedSequence has the bound that subscribers are given, which no value given out has passed.
type publishedSequence struct {
	PubName, SchemaName, SequenceName name
	Last                              *int64 `sql:"last_value"`
	Called                            *bool  `sql:"is_called"`
}

func listPublishedSequences(s *source, add func(publishedSequence)) {
	for _, p := range s.publicationsByAge() {
		if !p.Sequences {
			continue
		}
		for r := range catalog.All[*catalog.Relation](s.Snapshot) {
			if !s.PublishesSequence(p, r) {
				continue
			}
			row := publishedSequence{PubName: name(p.Name), SchemaName: s.schemaName(r), SequenceName: name(r.Name)}
			counter := s.env.Session.Database().Sequence(r.Storage)
			if counter != nil && (s.mayReadSequence(r) || s.env.Session.Authority().Attributes().Replication) {
				bound := counter.Bound()
				row.Last, row.Called = &bound.Last, &bound.Called
			}
			add(row)
		}
	}
}
