package server

import (
	"sync"

	"github.com/jackc/pgproto3/v2"

	"github.com/pgcalf/pgcalf/session/notify"
	"github.com/pgcalf/pgcalf/storage/waitevent"
)

// sendNotifications sends those that have come, unless the session is in a transaction. A failure
// leaves the connection broken.
func (c *conn) sendNotifications() {
	if inbox := c.session.Inbox(); inbox != nil && c.broken == nil {
		c.broken = inbox.Deliver(func(n notify.Notification) error {
			c.send(&pgproto3.NotificationResponse{PID: uint32(n.Sender), Channel: c.encoded(n.Channel), Payload: c.encoded(n.Payload)})
			return c.flushIfFull()
		})
	}
}

// notifyUntilInput waits for the next message of a client that listens. Meanwhile another goroutine
// has the output, and sends notifications as they come.
func (c *conn) notifyUntilInput() error {
	inbox := c.session.Inbox()
	if inbox == nil || c.in.Buffered() > 0 {
		return nil
	}
	var sender sync.WaitGroup
	input := make(chan struct{})
	c.outputLent = true
	sender.Go(func() {
		for c.flush() == nil {
			c.waits.Begin(waitevent.ClientRead) // The write has replaced it.
			select {
			case <-inbox.Arrived():
				c.sendNotifications()
			case <-input:
				return
			}
		}
	})
	_, err := c.in.Peek(1)
	close(input)
	sender.Wait()
	c.waits.End()
	c.outputLent = false
	return err
}
