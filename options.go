package pgcalf

import (
	"log/slog"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/toast"
)

// Option configures [Open].
type Option struct {
	apply    func(*session.Config) error
	forForks bool
}

// Set gives a setting its value for every session, whatever postgresql.conf and ALTER SYSTEM say. The last
// Set of a name wins. [Open] fails if the name is unknown or the value is not valid.
func Set(name, value string) Option {
	return Option{forForks: true, apply: func(config *session.Config) (err error) {
		config.Settings, err = config.Settings.Configure(name, value)
		return err
	}}
}

// Logger sends the database's log to logger in place of [slog.Default]. Nil discards it.
func Logger(logger *slog.Logger) Option {
	return Option{forForks: true, apply: func(config *session.Config) error {
		if config.Logger = logger; logger == nil {
			config.Logger = slog.New(slog.DiscardHandler)
		}
		return nil
	}}
}

// Codec registers a compression codec for large values. SQL gives it a name that columns can use:
//
//	CREATE ACCESS METHOD name TYPE COMPRESSION HANDLER handler
//
// Values that it has compressed can be read only while it is registered under the same handler.
func Codec(handler string, codec toast.Codec) Option {
	return Option{apply: func(config *session.Config) error { return config.Codecs.Register(handler, codec) }}
}
