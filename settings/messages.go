package settings

import (
	"slices"
	"strings"
)

// messageLevels are in order of severity. A client always gets INFO, wherever the line is drawn.
var messageLevels = [...]string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "info", "notice", "warning", "error"}

// ClientGets reports whether client_min_messages lets the messages of a level through.
func (v *Values) ClientGets(level string) bool {
	return slices.Index(messageLevels[:], level) >= slices.Index(messageLevels[:], v.ClientMinMessages)
}

// clientMinMessages also takes "info" and "debug", which PostgreSQL does not list.
func clientMinMessages() *Setting {
	listed := slices.DeleteFunc(slices.Clone(messageLevels[:]), func(level string) bool { return level == "info" })
	s := enum("client_min_messages", "notice", listed, "The least severe messages that the client gets.",
		func(v *Values) *string { return &v.ClientMinMessages })
	assign := s.assign
	s.assign = func(v *Values, value string) (string, error) {
		switch strings.ToLower(value) {
		case "info":
			v.ClientMinMessages = "info"
			return v.ClientMinMessages, nil
		case "debug":
			value = "debug2"
		}
		return assign(v, value)
	}
	return s
}
