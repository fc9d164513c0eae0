package server

import (
	"io"
	"net"
	"slices"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"github.com/pgcalf/pgcalf/catalog"
	"github.com/pgcalf/pgcalf/pgerr"
	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/session/password"
)

// boundMechanism ties the exchange to the server's certificate.
const boundMechanism = password.Mechanism + "-PLUS"

// An origin is how far away a client is.
type origin uint8

const (
	remote origin = iota
	local         // a Unix socket or a loopback address
	inProcess
)

func originOf(socket net.Conn) origin {
	switch address := socket.RemoteAddr().(type) {
	case *net.UnixAddr:
		return local
	case *net.TCPAddr:
		if address.IP.IsLoopback() {
			return local
		}
	}
	return remote
}

// authenticate returns the role that the client has shown itself to be.
func (c *conn) authenticate(user string) (*catalog.Role, error) {
	role := c.server.instance.Role(user)
	switch {
	case role == nil && c.origin != remote:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, user)
	case role == nil:
	case role.OID == catalog.SuperuserOID && c.origin == inProcess: // The program can read the files anyway.
		return role, nil
	case role.Password == "" && c.origin != remote:
		return role, nil
	}
	keys, usable := scram.StoredCredentials{}, role != nil && !session.Expired(role)
	if usable {
		keys, usable = password.Parse(role.Password)
	}
	if !usable {
		keys = password.Decoy(c.server.decoySecret(), catalog.ClipName(user, catalog.MaxNameLength), c.server.limits.SCRAMIterations)
	}
	proven, err := c.exchange(keys)
	if err != nil {
		return nil, err
	}
	if !proven || !usable {
		c.server.logger.Warn("password authentication failed", "user", user, "client", c.socket.RemoteAddr())
		return nil, session.ErrPassword(user)
	}
	return role, nil
}

// exchange runs SCRAM, and reports whether the client knows the password.
func (c *conn) exchange(keys scram.StoredCredentials) (proven bool, err error) {
	mechanisms := []string{password.Mechanism}
	if c.binding.IsSupported() {
		mechanisms = []string{boundMechanism, password.Mechanism}
	}
	c.send(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms})
	m, err := c.readAnswer()
	if err != nil {
		return false, err
	}
	chosen := m.text()
	first := m.bytes(int(m.int32()))
	if err := m.finish(); err != nil {
		return false, err
	}
	if !slices.Contains(mechanisms, chosen) || first == "" || (chosen == boundMechanism) != (first[0] == 'p') {
		return false, errProtocol("client selected an invalid SASL authentication mechanism")
	}
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return keys, nil })
	if err != nil {
		return false, err
	}
	conversation := verifier.NewConversationWithChannelBinding(c.binding)
	challenge, err := conversation.Step(first)
	if err != nil || conversation.AuthzID() != "" {
		return false, errProtocol("malformed SCRAM message")
	}
	c.send(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)})
	if m, err = c.readAnswer(); err != nil {
		return false, err
	}
	if signature, _ := conversation.Step(m.rest); conversation.Valid() {
		c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	}
	return conversation.Valid(), nil
}

func (c *conn) readAnswer() (message, error) {
	switch kind, err := c.in.ReadByte(); {
	case err != nil:
		return message{}, err
	case kind == 'X':
		return message{}, io.EOF
	case kind != 'p':
		return message{}, errProtocol("expected SASL response, got message type %d", kind)
	}
	return c.readBody(maxSmallMessage)
}
