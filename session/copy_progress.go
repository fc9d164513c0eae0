package session

import (
	"io"
	"os"

	"github.com/pgcalf/pgcalf/catalog/activity"
)

// showProgress lists the COPY in pg_stat_progress_copy until finish is called.
func (c *copier) showProgress(from bool) (finish func()) {
	task := activity.Task{Kind: activity.Copying, Command: "COPY TO", Medium: "PIPE"}
	if c.table != nil {
		task.Table = c.table.OID
	}
	if c.file != "" {
		task.Medium = "FILE"
	}
	if from {
		task.Command = "COPY FROM"
		if info, err := os.Stat(c.file); err == nil {
			task.Bytes.Total = info.Size()
		}
	}
	return c.presence.process.StartTask(task)
}

// A meteredInput counts the bytes of COPY FROM.
type meteredInput struct {
	io.Reader
	process *activity.Process
}

func (m meteredInput) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.process.Advance(activity.Copying, func(t *activity.Task) { t.Bytes.Done += int64(n) })
	return n, err
}
