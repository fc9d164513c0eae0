package types

// Order is the direction of one sort or index key. The zero Order is ASC NULLS LAST.
type Order struct{ Descending, NullsFirst bool }

// Reversed is the order in which a backward scan meets the keys.
func (o Order) Reversed() Order { return Order{!o.Descending, !o.NullsFirst} }
