package btree

import (
	"github.com/pgcalf/pgcalf/storage/extent"
	"github.com/pgcalf/pgcalf/storage/wire"
)

// Shape is what a checkpoint keeps of a tree besides its nodes.
type Shape struct{ Root, Height int }

// Freeze returns the tree at this instant: an image for each node, whose extent stays zero if its
// number is unused. The caller keeps out writers meanwhile.
func (t *Tree) Freeze() (Shape, []extent.Image) {
	images := make([]extent.Image, len(t.pages))
	for id, p := range t.pages {
		if p != nil {
			images[id] = p.Freeze()
		}
	}
	return Shape{int(t.root), t.height}, images
}

// Restore returns the tree that Freeze described. Its nodes load when they are needed.
func Restore(file *extent.File, shape Shape, images []extent.Image) (*Tree, error) {
	t := &Tree{
		source: extent.Source[node]{File: file, Decode: decodeNode},
		pages:  make([]*page, len(images)), root: nodeID(shape.Root), height: shape.Height,
	}
	for id, image := range images {
		if image.Extent == (extent.Extent{}) {
			t.discard(nodeID(id))
			continue
		}
		t.pages[id] = new(page)
		t.pages[id].Restore(image.Extent)
	}
	if shape.Height < 1 || shape.Root >= len(images) || t.pages[shape.Root] == nil {
		return nil, wire.ErrMalformed
	}
	return t, nil
}
