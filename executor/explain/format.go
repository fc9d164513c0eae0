package explain

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A description is a node as it is shown, in either format.
type description struct {
	heading    string // above a subquery's plan, in text
	title      string // in text
	properties []property
	workers    []*description
	subPlans   []*description // that come before its inputs
	inputs     []*description
	usage      usageByWorker
	number     int // of a worker
}

// A property is a line under a node's title, or a key of its JSON object.
type property struct {
	name  string
	value value
	unit  string // in text
	in    format
}

type format uint8

const (
	both format = iota
	textOnly
	jsonOnly
)

// A value is a string, a list of strings, or a literal: a number or a boolean.
type value struct {
	texts           []string
	isList, literal bool
}

func text(s string) value       { return value{texts: []string{s}} }
func list(items []string) value { return value{texts: items, isList: true} }
func boolean(b bool) value      { return value{texts: []string{strconv.FormatBool(b)}, literal: true} }
func integer(n int) value       { return number(float64(n), 0) }

func number(f float64, decimals int) value {
	return value{texts: []string{strconv.FormatFloat(f, 'f', decimals, 64)}, literal: true}
}

func milliseconds(d time.Duration) value { return number(d.Seconds()*1000, 3) }

func (v value) String() string { return strings.Join(v.texts, ", ") }

func (v value) json() string {
	if v.literal {
		return v.String()
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	for _, s := range v.texts {
		_ = encoder.Encode(s) // A string always encodes.
	}
	items := strings.ReplaceAll(strings.TrimSuffix(b.String(), "\n"), "\n", ", ")
	if v.isList {
		return "[" + items + "]"
	}
	return items
}

func (d *description) add(in format, name string, v value) {
	d.properties = append(d.properties, property{name: name, value: v, in: in})
}

func formatText(root *description, times []property) []string {
	return appendProperties(appendText(nil, root, "", ""), times, "")
}

func appendText(lines []string, d *description, indent, arrow string) []string {
	if d.heading != "" {
		lines, indent = append(lines, indent+d.heading), indent+"  "
	}
	lines = append(lines, indent+arrow+d.title)
	indent += strings.Repeat(" ", len(arrow)+2)
	lines = appendProperties(lines, d.properties, indent)
	for _, worker := range d.workers {
		lines = appendProperties(append(lines, indent+worker.title), worker.properties, indent+"  ")
	}
	for _, child := range d.children() {
		lines = appendText(lines, child, indent, "->  ")
	}
	return lines
}

func (d *description) children() []*description { return slices.Concat(d.subPlans, d.inputs) }

func appendProperties(lines []string, properties []property, indent string) []string {
	for _, p := range properties {
		if p.in != jsonOnly {
			lines = append(lines, indent+p.name+": "+p.value.String()+p.unit)
		}
	}
	return lines
}

const jsonIndent = "    "

func formatJSON(root *description, others []string) string {
	members := append([]string{`"Plan": ` + root.json(jsonIndent)}, others...)
	return "[\n  " + enclose("{", members, "}", "  ") + "\n]"
}

// json writes an object that starts on a line with the given indentation.
func (d *description) json(indent string) string {
	members := jsonMembers(d.properties)
	array := func(name string, elements []*description) {
		var objects []string
		for _, element := range elements {
			objects = append(objects, element.json(indent+"    "))
		}
		if len(objects) > 0 {
			members = append(members, `"`+name+`": `+enclose("[", objects, "]", indent+"  "))
		}
	}
	array("Workers", d.workers)
	array("Plans", d.children())
	return enclose("{", members, "}", indent)
}

func jsonMembers(properties []property) (members []string) {
	for _, p := range properties {
		if p.in != textOnly {
			members = append(members, `"`+p.name+`": `+p.value.json())
		}
	}
	return members
}

func enclose(opening string, items []string, closing, indent string) string {
	return opening + "\n" + indent + "  " + strings.Join(items, ",\n"+indent+"  ") + "\n" + indent + closing
}
