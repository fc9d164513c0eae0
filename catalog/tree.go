package catalog

import "iter"

type ordered[K any] interface{ compare(K) int }

// tree is a persistent AVL tree: a change copies the path to its key and shares the rest.
// The empty tree is nil.
type tree[K ordered[K], V any] struct {
	key         K
	height      int32 // beside an OID, which makes the commonest node 64 bytes
	value       V
	left, right *tree[K, V]
}

func (t *tree[K, V]) get(key K) (value V, found bool) {
	for t != nil {
		switch c := key.compare(t.key); {
		case c < 0:
			t = t.left
		case c > 0:
			t = t.right
		default:
			return t.value, true
		}
	}
	return value, false
}

func (t *tree[K, V]) put(key K, value V) *tree[K, V] {
	if t == nil {
		return &tree[K, V]{key: key, value: value, height: 1}
	}
	switch c := key.compare(t.key); {
	case c < 0:
		return t.balanced(t.left.put(key, value), t.right)
	case c > 0:
		return t.balanced(t.left, t.right.put(key, value))
	}
	return &tree[K, V]{key, t.height, value, t.left, t.right}
}

func (t *tree[K, V]) remove(key K) *tree[K, V] {
	if t == nil {
		return nil
	}
	switch c := key.compare(t.key); {
	case c < 0:
		return t.balanced(t.left.remove(key), t.right)
	case c > 0:
		return t.balanced(t.left, t.right.remove(key))
	case t.right == nil:
		return t.left
	}
	next := t.right
	for next.left != nil {
		next = next.left
	}
	return next.balanced(t.left, t.right.remove(next.key))
}

// from yields, in order, the entries whose keys are not below first.
func (t *tree[K, V]) from(first K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { t.ascend(first, yield) }
}

func (t *tree[K, V]) ascend(first K, yield func(K, V) bool) bool {
	if t == nil {
		return true
	}
	if t.key.compare(first) >= 0 && (!t.left.ascend(first, yield) || !yield(t.key, t.value)) {
		return false
	}
	return t.right.ascend(first, yield)
}

func (t *tree[K, V]) depth() int32 {
	if t == nil {
		return 0
	}
	return t.height
}

// over returns t's entry above other subtrees.
func (t *tree[K, V]) over(left, right *tree[K, V]) *tree[K, V] {
	return &tree[K, V]{t.key, 1 + max(left.depth(), right.depth()), t.value, left, right}
}

// balanced is over for subtrees whose depths may differ by two.
func (t *tree[K, V]) balanced(left, right *tree[K, V]) *tree[K, V] {
	switch {
	case left.depth() > right.depth()+1:
		if inner := left.right; inner.depth() > left.left.depth() {
			return inner.over(left.over(left.left, inner.left), t.over(inner.right, right))
		}
		return left.over(left.left, t.over(left.right, right))
	case right.depth() > left.depth()+1:
		if inner := right.left; inner.depth() > right.right.depth() {
			return inner.over(t.over(left, inner.left), right.over(inner.right, right.right))
		}
		return right.over(t.over(left, right.left), right.right)
	}
	return t.over(left, right)
}
