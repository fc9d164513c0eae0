package tsearch

import (
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/pgcalf/pgcalf/pgerr"
)

const (
	maxDepth    = 20_000
	maxNodes    = 1 << 20
	maxDistance = 1 << 14
)

// Query is a tsquery.
type Query string

// Op is what a Node does.
type Op uint8

// The operators have the numbers of the binary form.
const (
	Operand Op = iota
	Not
	And
	Or
	Phrase
)

// The first byte of a stored node.
const operandTag, operatorTag = 1, 2

func (op Op) priority() int { return [...]int{Or: 1, And: 2, Phrase: 3, Not: 4}[op] }

// Node is a part of a query. The empty query is a nil Node.
type Node struct {
	Op       Op
	Lexeme   string
	Weights  Weights
	Prefix   bool
	Distance int
	Args     []*Node // from right to left; more than two only during a rewrite
}

// Join applies a binary operator, unless one side is empty.
func Join(op Op, distance int, left, right *Node) *Node {
	if left == nil {
		return right
	} else if right == nil {
		return left
	}
	return &Node{Op: op, Distance: distance, Args: []*Node{right, left}}
}

// Negate applies Not, unless n is empty.
func Negate(n *Node) *Node {
	if n == nil {
		return nil
	}
	return &Node{Op: Not, Args: []*Node{n}}
}

// CheckDistance checks the distance of a Phrase.
func CheckDistance(distance int) error {
	if distance < 0 || distance > maxDistance {
		return pgerr.New(pgerr.InvalidParameterValue, "distance in phrase operator must be an integer value between zero and %d inclusive", maxDistance)
	}
	return nil
}

func (n *Node) names(lexeme string) bool {
	return lexeme == n.Lexeme || n.Prefix && strings.HasPrefix(lexeme, n.Lexeme)
}

// AppendOperands appends the leaves, from right to left.
func (n *Node) AppendOperands(dst []*Node) []*Node {
	if n == nil {
		return dst
	} else if n.Op == Operand {
		return append(dst, n)
	}
	for _, arg := range n.Args {
		dst = arg.AppendOperands(dst)
	}
	return dst
}

func errTooDeep() error  { return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded") }
func errTooLarge() error { return pgerr.New(pgerr.ProgramLimitExceeded, "tsquery is too large") }

// Query returns the stored form.
func (n *Node) Query() (Query, error) {
	out, count, textBytes := make([]byte, 4, 64), 0, 0
	var write func(n *Node, depth int) error
	write = func(n *Node, depth int) error {
		switch count, textBytes = count+1, textBytes+len(n.Lexeme); {
		case depth > maxDepth:
			return errTooDeep()
		case count > maxNodes || textBytes > maxBytes || len(n.Lexeme) > MaxLexeme:
			return errTooLarge()
		case n.Op == Operand:
			var prefix byte
			if n.Prefix {
				prefix = 1
			}
			out = append(append(append(out, operandTag, byte(n.Weights), prefix), n.Lexeme...), 0)
		case n.Op == Phrase:
			out = binary.BigEndian.AppendUint16(append(out, operatorTag, byte(n.Op)), uint16(min(n.Distance, maxDistance)))
		default:
			out = append(out, operatorTag, byte(n.Op))
		}
		for _, arg := range n.Args {
			if err := write(arg, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	if n != nil {
		if err := write(n, 1); err != nil {
			return "", err
		}
	}
	binary.BigEndian.PutUint32(out, uint32(count))
	return Query(out), nil
}

// Len counts the nodes.
func (q Query) Len() int { return read32(string(q)) }

// Tree returns nodes that the caller may change.
func (q Query) Tree() *Node {
	n, _ := readNode(string(q[4:]), 1)
	return n
}

// readNode returns nil if data does not begin with a node.
func readNode(data string, depth int) (n *Node, rest string) {
	switch {
	case len(data) < 4 || depth > maxDepth:
		return nil, data
	case data[0] == operandTag:
		lexeme, rest, ok := cutLexeme(data[3:])
		if !ok || data[1] > 0xF {
			return nil, data
		}
		return &Node{Lexeme: lexeme, Weights: Weights(data[1]), Prefix: data[2] != 0}, rest
	case data[0] != operatorTag || Op(data[1]) < Not || Op(data[1]) > Phrase:
		return nil, data
	}
	n, rest = &Node{Op: Op(data[1]), Args: make([]*Node, 2)}, data[2:]
	switch n.Op {
	case Not:
		n.Args = n.Args[:1]
	case Phrase:
		n.Distance, rest = read16(rest), rest[2:]
	}
	for i := range n.Args {
		if n.Args[i], rest = readNode(rest, depth+1); n.Args[i] == nil {
			return nil, data
		}
	}
	return n, rest
}

// ReceiveQuery reads the binary form.
func ReceiveQuery(data string) (Query, error) {
	if len(data) < 4 {
		return "", errWire("tsquery")
	}
	n, rest := readNode(data[4:], 1)
	q, err := n.Query()
	if err == nil && (rest != "" || q.Len() != read32(data)) {
		return "", errWire("tsquery")
	}
	return q, err
}

// AppendText appends the text form.
func (n *Node) AppendText(dst []byte) []byte {
	if n == nil {
		return dst
	}
	return n.appendWithin(dst, 0)
}

// appendWithin writes parentheses around an operator whose priority is below least.
func (n *Node) appendWithin(dst []byte, least int) []byte {
	switch priority := n.Op.priority(); {
	case n.Op == Operand:
		return n.appendOperand(dst)
	case priority < least:
		return append(n.appendWithin(append(dst, "( "...), 0), " )"...)
	case n.Op == Not:
		return n.Args[0].appendWithin(append(dst, '!'), priority)
	case n.Op != Phrase:
		dst = append(n.Args[1].appendWithin(dst, priority), ' ', "&|"[n.Op-And], ' ')
		return n.Args[0].appendWithin(dst, priority)
	default:
		if dst = append(n.Args[1].appendWithin(dst, priority), " <"...); n.Distance == 1 {
			dst = append(dst, '-')
		} else {
			dst = strconv.AppendInt(dst, int64(n.Distance), 10)
		}
		return n.Args[0].appendWithin(append(dst, "> "...), priority+1)
	}
}

func (n *Node) appendOperand(dst []byte) []byte {
	if dst = appendQuoted(dst, n.Lexeme); n.Prefix || n.Weights != 0 {
		dst = append(dst, ':')
	}
	if n.Prefix {
		dst = append(dst, '*')
	}
	for _, w := range [...]Weight{3, 2, 1, 0} {
		if n.Weights.Has(w) {
			dst = append(dst, w.Letter())
		}
	}
	return dst
}

// LegacyCRC is the checksum that orders the operands of queries and shortens trigrams. It runs the
// reflected table of CRC-32 in the other direction.
func LegacyCRC[Text string | []byte](text Text) uint32 {
	sum := ^uint32(0)
	for i := range len(text) {
		sum = crc32.IEEETable[byte(sum>>24)^text[i]] ^ sum<<8
	}
	return ^sum
}

// AppendSortForm appends bytes that order as the query does. As in PostgreSQL, weights and prefixes do not count.
func (q Query) AppendSortForm(dst []byte) []byte {
	root, textBytes := q.Tree(), 0
	if dst = append(dst, q[:4]...); root == nil {
		return dst
	}
	for _, operand := range root.AppendOperands(nil) {
		textBytes += len(operand.Lexeme) + 1
	}
	return root.appendSortForm(binary.BigEndian.AppendUint32(dst, uint32(textBytes)))
}

func (n *Node) appendSortForm(dst []byte) []byte {
	if dst = append(dst, ^byte(n.Op)); n.Op == Operand {
		return append(append(binary.BigEndian.AppendUint32(dst, n.rank()), n.Lexeme...), 0)
	}
	for _, arg := range n.Args {
		dst = arg.appendSortForm(dst)
	}
	return binary.BigEndian.AppendUint16(dst, ^uint16(n.Distance))
}

// rank orders operands by their checksums, taken as signed, from the greatest down.
func (n *Node) rank() uint32 { return LegacyCRC(n.Lexeme) ^ (1<<31 - 1) }

// Positive returns the part of a query that an index can search for, or nil if there is none.
func (n *Node) Positive() *Node {
	if n == nil || n.Op == Not {
		return nil
	} else if n.Op == Operand {
		return n
	}
	left, right := n.Args[1].Positive(), n.Args[0].Positive()
	if n.Op == Or && (left == nil || right == nil) {
		return nil
	}
	return Join(n.Op, n.Distance, left, right)
}

// Contains reports whether a query has all the lexemes of another.
func (q Query) Contains(other Query) bool {
	has := map[string]bool{}
	for _, operand := range q.Tree().AppendOperands(nil) {
		has[operand.Lexeme] = true
	}
	for _, operand := range other.Tree().AppendOperands(nil) {
		if !has[operand.Lexeme] {
			return false
		}
	}
	return true
}
