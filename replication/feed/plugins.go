package feed

import (
	"context"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/replication/pgoutput"
	"github.com/pgcalf/pgcalf/replication/testdecoding"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/storage/logical"
)

func findPlugin(name string) (func(decode.Setup) (decode.Plugin, error), error) {
	switch name {
	case "pgoutput":
		return pgoutput.New, nil
	case "test_decoding":
		return testdecoding.New, nil
	}
	return nil, pgerr.New(pgerr.UndefinedFile, `could not access file "%s": No such file or directory`, name).
		WithHint("The output plugins of pgcalf are pgoutput and test_decoding.")
}

func newPlugin(ctx context.Context, s *session.Session, name string, config Config) (decode.Plugin, error) {
	create, err := findPlugin(name)
	if err != nil {
		return nil, err
	}
	return create(decode.Setup{
		Context: ctx, Options: config.Options, Output: config.Output, Style: new(s.Style()), SearchPath: s.Settings().SearchPath,
		Encoding: s.ClientEncoding(), Catalog: s.Catalog, Warn: s.Backend().Warn,
		OriginName: func(id logical.OriginID) string {
			if origin := s.SharedCatalog().OriginByID(id); origin != nil {
				return origin.Name
			}
			return ""
		},
	})
}
