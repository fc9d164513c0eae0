package pgoutput

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/decode"
	"github.com/pgcalf/pgcalf/settings"
)

// options are what a subscriber asks for.
type options struct {
	version                    uint64
	publications               []string
	binary, messages, twoPhase bool
	streaming, parallel        bool
	onlyLocal                  bool // origin = none
	ddl, sequences             bool // which PostgreSQL lacks
}

func readOptions(list []decode.Option) (o options, err error) {
	for i, option := range list {
		if slices.ContainsFunc(list[:i], func(earlier decode.Option) bool { return earlier.Name == option.Name }) {
			return o, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		}
		if err := o.set(option); err != nil {
			return o, err
		}
	}
	return o, o.check()
}

func (o *options) set(option decode.Option) (err error) {
	flags := map[string]*bool{"binary": &o.binary, "messages": &o.messages, "two_phase": &o.twoPhase, "ddl": &o.ddl, "sequences": &o.sequences}
	var ok bool
	switch name, value := option.Name, option.Value; {
	case name == "proto_version":
		if o.version, err = strconv.ParseUint(value, 10, 64); err != nil {
			return pgerr.New(pgerr.InvalidParameterValue, "invalid proto_version")
		} else if o.version > math.MaxUint32 {
			return pgerr.New(pgerr.InvalidParameterValue, `proto_version "%s" out of range`, value)
		}
	case name == "publication_names":
		if o.publications, ok = settings.SplitIdentifiers(value); !ok {
			return pgerr.New(pgerr.InvalidName, "invalid publication_names syntax")
		}
	case name == "origin":
		if o.onlyLocal = strings.EqualFold(value, "none"); !o.onlyLocal && !strings.EqualFold(value, "any") {
			return pgerr.New(pgerr.InvalidParameterValue, `unrecognized origin value: "%s"`, value)
		}
	case name == "streaming" && strings.EqualFold(value, "parallel"):
		o.streaming, o.parallel = true, true
	case name == "streaming":
		if o.streaming, ok = boolean(option); !ok {
			return pgerr.New(pgerr.SyntaxError, `streaming requires a Boolean value or "parallel"`)
		}
	case flags[name] == nil:
		return pgerr.New(pgerr.InternalError, "unrecognized pgoutput option: %s", name)
	default:
		if *flags[name], ok = boolean(option); !ok {
			return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", name)
		}
	}
	return nil
}

func boolean(option decode.Option) (value, ok bool) {
	word := strings.ToLower(option.Value)
	value = option.Bare || word == "true" || word == "on"
	return value, value || word == "false" || word == "off"
}

func (o *options) check() error {
	const unsupported = "client sent proto_version=%d but server only supports protocol %d or %s"
	lacks := func(feature string, version int) error {
		return pgerr.New(pgerr.InvalidParameterValue, "requested proto_version=%d does not support %s, need %d or higher", o.version, feature, version)
	}
	switch {
	case o.version > ParallelVersion:
		return pgerr.New(pgerr.FeatureNotSupported, unsupported, o.version, ParallelVersion, "lower")
	case o.version < BasicVersion:
		return pgerr.New(pgerr.FeatureNotSupported, unsupported, o.version, BasicVersion, "higher")
	case len(o.publications) == 0:
		return pgerr.New(pgerr.InvalidParameterValue, "publication_names parameter missing")
	case o.parallel && o.version < ParallelVersion:
		return lacks("parallel streaming", ParallelVersion)
	case o.streaming && o.version < StreamingVersion:
		return lacks("streaming", StreamingVersion)
	case o.twoPhase && o.version < TwoPhaseVersion:
		return lacks("two-phase commit", TwoPhaseVersion)
	}
	return nil
}
