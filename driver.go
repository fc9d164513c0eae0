package pgcalf

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5/stdlib"
)

func init() { sql.Register("pgcalf", sqlDriver{}) }

// sqlDriver takes a directory for the name of a data source.
type sqlDriver struct{}

// OpenConnector opens the database, which closing the sql.DB closes.
func (sqlDriver) OpenConnector(dir string) (driver.Connector, error) { return openConnector(dir) }

// Open is for wrappers that know no connectors. Each such connection has the database to itself.
func (sqlDriver) Open(dir string) (driver.Conn, error) {
	c, err := openConnector(dir)
	if err != nil {
		return nil, err
	}
	conn, err := c.Connect(context.Background())
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return soleConn{conn.(*stdlib.Conn), c.db}, nil
}

type connector struct {
	driver.Connector
	db *DB
}

func openConnector(dir string) (connector, error) {
	if dir == ":memory:" { // as users of SQLite write it
		dir = ""
	}
	db, err := Open(dir)
	if err != nil {
		return connector{}, err
	}
	return connector{stdlib.GetConnector(*db.config.ConnConfig), db}, nil
}

func (connector) Driver() driver.Driver { return sqlDriver{} }
func (c connector) Close() error        { return c.db.Close() }

type soleConn struct {
	*stdlib.Conn
	db *DB
}

func (c soleConn) Close() error { return errors.Join(c.Conn.Close(), c.db.Close()) }
