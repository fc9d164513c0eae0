package explain

import (
	"encoding/json"
	"slices"
	"strings"
)

func array(elements ...value) value { return value{shape: arrayShape, elements: elements} }

// objects is an array of descriptions.
func objects(elements []*description) value {
	v := array()
	for _, d := range elements {
		v.elements = append(v.elements, d.object())
	}
	return v
}

func object(members []property) value {
	return value{shape: objectShape, members: slices.DeleteFunc(slices.Clone(members), func(p property) bool { return p.in == textOnly })}
}

func (d *description) object() value {
	v := object(d.properties)
	if len(d.workers) > 0 {
		v.members = append(v.members, property{name: "Workers", value: objects(d.workers)})
	}
	if children := d.children(); len(children) > 0 {
		v.members = append(v.members, property{name: "Plans", value: objects(children)})
	}
	return v
}

// items returns the elements of a list or an array.
func (v value) items() []value {
	items := slices.Clone(v.elements)
	for _, s := range v.texts {
		items = append(items, text(s))
	}
	return items
}

// A document is being written in one of the structured formats.
type document struct{ strings.Builder }

func (d *document) line(depth int) {
	d.WriteByte('\n')
	d.WriteString(strings.Repeat("  ", depth))
}

// scalar writes a string or a literal as JSON and YAML have them.
func (d *document) scalar(v value) {
	if v.shape == literalShape {
		d.WriteString(v.String())
		return
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.String()) // A string always encodes.
	d.WriteString(strings.TrimSuffix(quoted.String(), "\n"))
}

func formatJSON(query value) string {
	var d document
	d.json(array(query), 0)
	return d.String()
}

func (d *document) json(v value, depth int) {
	enclose := func(brackets string, count int, item func(i int)) {
		d.WriteByte(brackets[0])
		for i := range count {
			if i > 0 {
				d.WriteByte(',')
			}
			d.line(depth + 1)
			item(i)
		}
		d.line(depth)
		d.WriteByte(brackets[1])
	}
	switch v.shape {
	case objectShape:
		enclose("{}", len(v.members), func(i int) {
			d.WriteString(`"` + v.members[i].name + `": `)
			d.json(v.members[i].value, depth+1)
		})
	case arrayShape:
		enclose("[]", len(v.elements), func(i int) { d.json(v.elements[i], depth+1) })
	case listShape:
		d.WriteByte('[')
		for i, item := range v.items() {
			if i > 0 {
				d.WriteString(", ")
			}
			d.scalar(item)
		}
		d.WriteByte(']')
	default:
		d.scalar(v)
	}
}

func formatYAML(query value) string {
	var d document
	d.WriteString("- ")
	d.yaml(query, 1, true)
	return d.String()
}

// yaml writes what follows a key's colon or, for an item, its dash.
func (d *document) yaml(v value, depth int, isItem bool) {
	switch v.shape {
	case objectShape:
		for i, member := range v.members {
			if i > 0 || !isItem {
				d.line(depth)
			}
			d.WriteString(member.name + ": ")
			d.yaml(member.value, depth+1, false)
		}
	case arrayShape, listShape:
		for _, item := range v.items() {
			d.line(depth)
			d.WriteString("- ")
			d.yaml(item, depth+1, true)
		}
	default:
		d.scalar(v)
	}
}

func formatXML(query value) string {
	var d document
	d.WriteString(`<explain xmlns="http://www.postgresql.org/2009/explain">`)
	d.xml(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#x0d;"), "Query", query, 1)
	d.WriteString("\n</explain>")
	return d.String()
}

func (d *document) xml(escaper *strings.Replacer, name string, v value, depth int) {
	tag := strings.ReplaceAll(name, " ", "-")
	d.line(depth)
	d.WriteString("<" + tag + ">")
	switch v.shape {
	case objectShape:
		for _, member := range v.members {
			d.xml(escaper, member.name, member.value, depth+1)
		}
		d.line(depth)
	case arrayShape, listShape:
		itemName := "Item"
		if v.shape == arrayShape {
			itemName = strings.TrimSuffix(name, "s")
		}
		for _, item := range v.items() {
			d.xml(escaper, itemName, item, depth+1)
		}
		d.line(depth)
	default:
		d.WriteString(escaper.Replace(v.String()))
	}
	d.WriteString("</" + tag + ">")
}
