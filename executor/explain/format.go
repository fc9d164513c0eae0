package explain

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A description is a node as it is shown, in any format.
type description struct {
	heading    string // above a subquery's plan, in text
	title      string // in text
	properties []property
	workers    []*description
	subPlans   []*description // that come before its inputs
	inputs     []*description
	usage      usageByWorker
	effort     effort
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
	jsonOnly // and YAML and XML
)

// A value has texts, members or elements, as its shape says.
type value struct {
	shape    shape
	texts    []string
	members  []property
	elements []value
}

type shape uint8

const (
	stringShape  shape = iota
	literalShape       // a number or a boolean
	listShape          // of strings
	objectShape
	arrayShape // of objects or lists
)

func text(s string) value       { return value{texts: []string{s}} }
func list(items []string) value { return value{texts: items, shape: listShape} }
func boolean(b bool) value      { return value{texts: []string{strconv.FormatBool(b)}, shape: literalShape} }
func integer(n int) value       { return number(float64(n), 0) }

func number(f float64, decimals int) value {
	return value{texts: []string{strconv.FormatFloat(f, 'f', decimals, 64)}, shape: literalShape}
}

func milliseconds(d time.Duration) value { return number(d.Seconds()*1000, 3) }

func (v value) String() string { return strings.Join(v.texts, ", ") }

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
