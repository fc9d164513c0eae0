package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/storage/slot"
	"github.com/pgcalf/pgcalf/types"
)

const alterableSubscriptionOptions = "slot_name synchronous_commit binary streaming disable_on_error password_required run_as_owner origin ddl sequences"

// subscriptionOptions are a subscription as a statement leaves it, and the options that only steer that statement.
type subscriptionOptions struct {
	*catalog.Subscription
	connect, createSlot, copyData, refresh bool

	given namedOptions
}

func (o *subscriptionOptions) read(c *command, list []*pg_query.Node, known string) error {
	o.given = namedOptions{}
	for _, node := range list {
		option := node.GetDefElem()
		switch name := option.Defname; {
		case !slices.Contains(strings.Fields(known), name):
			return pgerr.New(pgerr.SyntaxError, `unrecognized subscription parameter: "%s"`, name)
		case o.given[name] != nil:
			return pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		o.given[option.Defname] = option
		if err := o.set(c, option.Defname); err != nil {
			return err
		}
	}
	return nil
}

func (o *subscriptionOptions) flags() map[string]*bool {
	return map[string]*bool{
		"connect": &o.connect, "create_slot": &o.createSlot, "copy_data": &o.copyData, "refresh": &o.refresh, "enabled": &o.Enabled,
		"binary": &o.Binary, "disable_on_error": &o.DisableOnError, "password_required": &o.PasswordRequired, "run_as_owner": &o.RunAsOwner,
		"ddl": &o.DDL, "sequences": &o.Sequences,
	}
}

func (o *subscriptionOptions) set(c *command, name string) (err error) {
	if flag := o.flags()[name]; flag != nil {
		return o.given.setFlag(name, "true", flag)
	}
	var on bool
	switch value := o.given.text(name, ""); {
	case name == "two_phase":
		if err = o.given.setFlag(name, "true", &on); on {
			o.TwoPhase = catalog.TwoPhasePending
		}
	case name == "streaming" && strings.EqualFold(value, "parallel"):
		o.Streaming = catalog.StreamingParallel
	case name == "streaming":
		if o.Streaming = catalog.StreamingOff; o.given.setFlag(name, "true", &on) != nil {
			err = pgerr.New(pgerr.SyntaxError, `streaming requires a Boolean value or "parallel"`)
		} else if on {
			o.Streaming = catalog.StreamingOn
		}
	case o.given[name].Arg == nil:
		err = pgerr.New(pgerr.SyntaxError, "%s requires a parameter", name)
	case name == "slot_name" && value == "none":
		o.Slot = ""
	case name == "slot_name":
		o.Slot, err = value, slot.CheckName(value)
	case name == "synchronous_commit":
		o.SynchronousCommit = value
		_, err = c.Settings.Set(name, value)
	case name == "origin":
		if o.Origin = value; !strings.EqualFold(value, "any") && !strings.EqualFold(value, "none") {
			err = pgerr.New(pgerr.InvalidParameterValue, `unrecognized origin value: "%s"`, value)
		}
	case value == "none":
		o.SkipLSN = 0
	default:
		position, err := types.LSN.IO.Parse(c.Env.Style, value, types.NoTypmod)
		if o.SkipLSN = position.LSN(); err != nil || o.SkipLSN != 0 {
			return err
		}
		return pgerr.New(pgerr.InvalidParameterValue, "invalid WAL location (LSN): %s", value)
	}
	return err
}

// reconcile checks the options of CREATE SUBSCRIPTION against each other.
func (o *subscriptionOptions) reconcile() error {
	exclusive := func(given, name string) error {
		return pgerr.New(pgerr.SyntaxError, "%s and %s = true are mutually exclusive options", given, name)
	}
	flags := o.flags()
	for _, name := range []string{"enabled", "create_slot", "copy_data"} {
		if !o.connect && *flags[name] && o.given[name] != nil {
			return exclusive("connect = false", name)
		}
		*flags[name] = *flags[name] && o.connect
	}
	for _, name := range []string{"enabled", "create_slot"} {
		switch {
		case o.Slot != "" || !*flags[name]:
		case o.given[name] != nil:
			return exclusive("slot_name = NONE", name)
		default:
			return pgerr.New(pgerr.SyntaxError, "subscription with slot_name = NONE must also set %s = false", name)
		}
	}
	return nil
}

func distinctPublications(list []*pg_query.Node) ([]string, error) {
	names := words(list)
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return nil, pgerr.New(pgerr.DuplicateObject, `publication name "%s" used more than once`, name)
		}
		seen[name] = true
	}
	return names, nil
}
