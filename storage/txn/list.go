package txn

// link is a place in a list, and the undo position that it holds back.
type link struct {
	previous, next *link // nil outside a list
	floor          Position
	ticket         Ticket
	pin            *Pin // nil for a writer
}

// list is a ring of links, oldest first, that allocates nothing.
type list struct{ root link }

func (l *list) init() { l.root.previous, l.root.next = &l.root, &l.root }

// oldest returns the first link, or nil.
func (l *list) oldest() *link {
	if l.root.next == &l.root {
		return nil
	}
	return l.root.next
}

func (l *list) push(k *link) { k.insertAfter(l.root.previous) }

func (k *link) insertAfter(previous *link) {
	k.previous, k.next = previous, previous.next
	k.previous.next, k.next.previous = k, k
}

func (k *link) remove() {
	k.previous.next, k.next.previous = k.next, k.previous
	k.previous, k.next = nil, nil
}
