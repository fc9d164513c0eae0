// Package waitevent names what a session or a worker is waiting for, as pg_stat_activity does.
// Publishing an event is one atomic write to memory that only its owner writes.
//
// This package is internal to pgcalf; its API may change.
package waitevent

import "sync/atomic"

// Event is a reason to wait.
type Event uint32

// The events.
const (
	None Event = iota
	LockRelation
	LockTransaction
	LockVirtualTransaction
	LockTuple
	LockObject
	LockAdvisory
	LogTurn // for another's flush of the log
	LogWrite
	LogSync
	DataFileRead
	TempFileRead
	TempFileWrite
	ClientRead
	ClientWrite
	Gather
	QueueSend
	Checkpoint
	SafeSnapshot
	Termination
	Sleep
	VacuumDelay
	RecoveryConflictSnapshot
	RecoveryPause
	RecoveryApplyDelay
	RecoveryStream
	ReceiverMain
	Promote
	BackupThrottle
	BackupArchive
	SlotDrop
	SyncRep
	SenderIdle
	SenderAwaitsLog
)

var names = [...]struct{ class, name string }{
	LockRelation:           {"Lock", "relation"},
	LockTransaction:        {"Lock", "transactionid"},
	LockVirtualTransaction: {"Lock", "virtualxid"},
	LockTuple:              {"Lock", "tuple"},
	LockObject:             {"Lock", "object"},
	LockAdvisory:           {"Lock", "advisory"},
	LogTurn:                {"LWLock", "WALWrite"},
	LogWrite:               {"IO", "WALWrite"},
	LogSync:                {"IO", "WALSync"},
	DataFileRead:           {"IO", "DataFileRead"},
	TempFileRead:           {"IO", "BufFileRead"},
	TempFileWrite:          {"IO", "BufFileWrite"},
	ClientRead:             {"Client", "ClientRead"},
	ClientWrite:            {"Client", "ClientWrite"},
	Gather:                 {"IPC", "ExecuteGather"},
	QueueSend:              {"IPC", "MessageQueueSend"},
	Checkpoint:             {"IPC", "CheckpointDone"},
	SafeSnapshot:           {"IPC", "SafeSnapshot"},
	Termination:            {"IPC", "BackendTermination"},
	Sleep:                  {"Timeout", "PgSleep"},
	VacuumDelay:            {"Timeout", "VacuumDelay"},

	RecoveryConflictSnapshot: {"IPC", "RecoveryConflictSnapshot"},
	RecoveryPause:            {"IPC", "RecoveryPause"},
	RecoveryApplyDelay:       {"Timeout", "RecoveryApplyDelay"},
	RecoveryStream:           {"Activity", "RecoveryWalStream"},
	ReceiverMain:             {"Activity", "WalReceiverMain"},
	Promote:                  {"IPC", "Promote"},
	BackupThrottle:           {"Timeout", "BaseBackupThrottle"},
	BackupArchive:            {"IPC", "BackupWaitWalArchive"},
	SlotDrop:                 {"IPC", "ReplicationSlotDrop"},
	SyncRep:                  {"IPC", "SyncRep"},
	SenderIdle:               {"Activity", "WalSenderMain"},
	SenderAwaitsLog:          {"Client", "WalSenderWaitForWAL"},
}

// Class is wait_event_type, or "" for None.
func (e Event) Class() string { return names[e].class }

// String is wait_event, or "" for None.
func (e Event) String() string { return names[e].name }

// Slot is where one goroutine at a time publishes its event. A nil Slot publishes nothing.
type Slot struct{ event atomic.Uint32 }

// Begin publishes an event, in place of any other. It returns the slot, for a deferred End.
func (s *Slot) Begin(e Event) *Slot {
	if s != nil {
		s.event.Store(uint32(e))
	}
	return s
}

// End says that the wait is over.
func (s *Slot) End() { s.Begin(None) }

// Event returns what is published now.
func (s *Slot) Event() Event { return Event(s.event.Load()) }

// Waiter has a slot, though perhaps not always the same one.
type Waiter interface{ Waits() *Slot }

// Of returns the slot of a waiter, which may be nil.
func Of(w Waiter) *Slot {
	if w == nil {
		return nil
	}
	return w.Waits()
}
