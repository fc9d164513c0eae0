package server

import (
	"cmp"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgproto3/v2"

	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/replication/sender"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/types"
)

// The codes that begin a connection's first packet, if a protocol version does not.
const (
	cancelRequest = 1234<<16 | 5678
	sslRequest    = 1234<<16 | 5679
	gssRequest    = 1234<<16 | 5680
)

// spareConnections is how many more than max_connections may be on their way in at one time.
const spareConnections = 256

// startup reads packets until one opens a session. After a cancel request it returns io.EOF.
func (c *conn) startup() error {
	defer c.server.pending.Add(-1)
	if int(c.server.pending.Add(1)) > c.server.limits.MaxConnections+spareConnections && c.origin != inProcess {
		return session.ErrTooManyClients()
	}
	var declined []int32
	for {
		packet, err := c.readBody(maxSmallMessage)
		if err != nil {
			return err
		}
		switch code := packet.int32(); {
		case packet.err != nil:
			return errProtocol("invalid length of startup packet")
		case code == cancelRequest:
			if pid, secret := packet.int32(), packet.int32(); packet.finish() == nil {
				c.server.instance.Cancel(pid, secret)
			}
			return io.EOF
		case code == sslRequest && c.certificate != nil && !slices.Contains(declined, code):
			if err := c.startTLS(); err != nil {
				return err
			}
			declined = []int32{sslRequest, gssRequest}
		case (code == sslRequest || code == gssRequest) && !slices.Contains(declined, code):
			declined = append(declined, code)
			c.out = append(c.out, 'N')
		case code>>16 != 3:
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0",
				uint16(code>>16), uint16(code))
		default:
			return c.logIn(uint16(code), &packet)
		}
	}
}

func (c *conn) logIn(minorVersion uint16, packet *message) error {
	login, extensions, err := parseLogin(packet)
	if err != nil {
		return err
	}
	if minorVersion > 0 || extensions != nil {
		c.negotiateVersion(extensions)
	}
	if address, ok := c.socket.RemoteAddr().(*net.TCPAddr); ok {
		login.Client = address.AddrPort()
	}
	if login.Authenticated, err = c.authenticate(login.User); err != nil {
		return err
	}
	c.send(&pgproto3.AuthenticationOk{})
	if c.session, err = c.server.instance.Connect(c.server.ctx, login, c); err != nil {
		return err
	}
	if c.waits = c.session.Waits(); login.Replication != session.NoReplication {
		c.sender = sender.New(c.session, replicationConn{c})
	}
	c.session.ReportSettings()
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.session.Identity().PID), SecretKey: uint32(c.session.Secret())})
	if err := c.socket.SetDeadline(time.Time{}); err != nil {
		return err
	}
	return c.ready()
}

// parseLogin reads a startup packet's pairs. Those named _pq_.* ask for extensions of the protocol.
func parseLogin(packet *message) (login session.Login, extensions []string, err error) {
	var options []session.Parameter
	for name := packet.text(); name != ""; name = packet.text() {
		value := packet.text()
		if err := cmp.Or(types.ValidateText(name), types.ValidateText(value)); err != nil {
			return login, nil, err
		}
		switch {
		case name == "user":
			login.User = value
		case name == "database":
			login.Database = value
		case name == "options":
			if options, err = parseOptions(value); err != nil {
				return login, nil, err
			}
		case name == "replication":
			if login.Replication, err = parseReplication(value); err != nil {
				return login, nil, err
			}
		case strings.HasPrefix(name, "_pq_."):
			extensions = append(extensions, name)
		default:
			login.Settings = append(login.Settings, session.Parameter{Name: name, Value: value})
		}
	}
	if packet.finish() != nil {
		return login, nil, errProtocol("invalid startup packet layout: expected terminator as last byte")
	}
	if login.User == "" {
		return login, nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	login.Database, login.Settings = cmp.Or(login.Database, login.User), append(options, login.Settings...)
	return login, extensions, nil
}

// parseOptions reads settings given as command-line arguments: -c name=value or --name=value.
func parseOptions(options string) (parameters []session.Parameter, err error) {
	for words := splitWords(options); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			words = words[1:]
			word += words[0]
		}
		name, value, ok := strings.Cut(word, "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", words[0])
		}
		parameters = append(parameters, session.Parameter{Name: strings.ReplaceAll(name[2:], "-", "_"), Value: value})
	}
	return parameters, nil
}

// splitWords splits at the spaces that no backslash protects.
func splitWords(s string) []string {
	escaped := false
	separated := strings.Map(func(r rune) rune {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
			return -1
		case unicode.IsSpace(r):
			return 0
		}
		return r
	}, s)
	return strings.FieldsFunc(separated, func(r rune) bool { return r == 0 })
}

// negotiateVersion sends NegotiateProtocolVersion, which pgproto3 lacks: we have 3.0 and no extension.
func (c *conn) negotiateVersion(extensions []string) {
	start := c.begin('v')
	c.out = binary.BigEndian.AppendUint32(c.out, pgproto3.ProtocolVersionNumber)
	c.out = binary.BigEndian.AppendUint32(c.out, uint32(len(extensions)))
	for _, name := range extensions {
		c.out = append(append(c.out, name...), 0)
	}
	c.end(start)
}
