package server

import (
	"github.com/jackc/pgproto3/v2"

	"github.com/pgcalf/pgcalf/session"
	"github.com/pgcalf/pgcalf/types"
)

// What Describe and Close name.
const (
	aStatement = 'S'
	aPortal    = 'P'
)

func (c *conn) parse(m *message) error {
	name, sql := m.text(), m.text()
	c.oids = readList(m, c.oids, func() types.OID { return types.OID(m.int32()) })
	if err := m.finish(); err != nil {
		return err
	}
	return c.acknowledge(&pgproto3.ParseComplete{}, c.session.Parse(name, sql, c.oids))
}

func (c *conn) bindPortal(m *message) error {
	format := func() session.Format { return session.Format(m.count()) }
	b := &c.bind
	b.Portal, b.Statement = m.text(), m.text()
	b.ArgumentFormats = readList(m, b.ArgumentFormats, format)
	b.Arguments = readList(m, b.Arguments, func() types.Value {
		if size := m.int32(); size != -1 {
			return types.StringValue(m.bytes(int(size)))
		}
		return types.Null()
	})
	defer clear(b.Arguments)
	b.ResultFormats = readList(m, b.ResultFormats, format)
	if err := m.finish(); err != nil {
		return err
	}
	return c.acknowledge(&pgproto3.BindComplete{}, c.session.Bind(b))
}

func (c *conn) describe(m *message) error {
	kind, name := m.byte(), m.text()
	if err := m.finish(); err != nil {
		return err
	}
	var result session.Result
	var err error
	switch kind {
	case aStatement:
		var params []*types.Type
		if params, result, err = c.session.DescribeStatement(name); err == nil {
			c.describeParameters(params)
		}
	case aPortal:
		result, err = c.session.DescribePortal(name)
	default:
		err = errProtocol("invalid DESCRIBE message subtype %d", kind)
	}
	if err != nil || !result.HasRows {
		return c.acknowledge(&pgproto3.NoData{}, err)
	}
	c.Describe(&result)
	return nil
}

func (c *conn) describeParameters(params []*types.Type) {
	oids := make([]uint32, len(params))
	for i, param := range params {
		oids[i] = uint32(param.OID)
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
}

func (c *conn) execute(m *message) error {
	name, limit := m.text(), m.int32()
	if err := m.finish(); err != nil {
		return err
	}
	suspended, err := c.session.Execute(name, int64(limit))
	if suspended {
		c.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) close(m *message) error {
	kind, name := m.byte(), m.text()
	switch {
	case m.finish() != nil:
		return m.err
	case kind == aStatement:
		c.session.CloseStatement(name)
	case kind == aPortal:
		c.session.ClosePortal(name)
	default:
		return errProtocol("invalid CLOSE message subtype %d", kind)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}

func (c *conn) flushRequest(m *message) error {
	if err := m.finish(); err != nil {
		return err
	}
	return c.flush()
}

func (c *conn) sync(m *message) error {
	if err := m.finish(); err != nil {
		return err
	}
	return c.session.Sync()
}

// acknowledge sends a reply, unless there is an error to return in its place.
func (c *conn) acknowledge(reply pgproto3.BackendMessage, err error) error {
	if err == nil {
		c.send(reply)
	}
	return err
}
