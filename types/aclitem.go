package types

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode"

	"github.com/pgcalf/pgcalf/pgerr"
)

// PrivilegeLetters has the letter of each privilege, by its bit.
const PrivilegeLetters = "arwdDxtXUCTcsA"

// bootstrapSuperuser is the grantor of an aclitem whose text names none.
const bootstrapSuperuser OID = 10

// ACLItem is a value of type aclitem: the four fields, each in four big-endian bytes. Grantee 0 is PUBLIC.
type ACLItem struct {
	Grantee, Grantor      OID
	Privileges, Grantable uint32
}

// Encode returns the item as a vector holds it.
func (item ACLItem) Encode() string {
	var data []byte
	for _, field := range []uint32{uint32(item.Grantee), uint32(item.Grantor), item.Privileges, item.Grantable} {
		data = binary.BigEndian.AppendUint32(data, field)
	}
	return string(data)
}

// DecodeACLItem reads what Encode wrote.
func DecodeACLItem(data string) ACLItem {
	field := func(i int) uint32 { return binary.BigEndian.Uint32([]byte(data[4*i : 4*i+4])) }
	return ACLItem{OID(field(0)), OID(field(1)), field(2), field(3)}
}

// RoleNames is what ObjectNames offer if they know roles. The names are not quoted.
type RoleNames interface {
	RoleNamed(name string) (OID, bool)
	NameOfRole(role OID) (string, bool)
}

type aclitemIO struct{ pseudoIO }

func (aclitemIO) Format(style *Style, dst []byte, v Value) []byte {
	item := DecodeACLItem(v.Str)
	if item.Grantee != 0 {
		dst = appendACLRole(style, dst, item.Grantee)
	}
	dst = append(dst, '=')
	for bit := range len(PrivilegeLetters) {
		if item.Privileges>>bit&1 != 0 {
			dst = append(dst, PrivilegeLetters[bit])
		}
		if item.Grantable>>bit&1 != 0 {
			dst = append(dst, '*')
		}
	}
	return appendACLRole(style, append(dst, '/'), item.Grantor)
}

func needsACLQuotes(r rune) bool {
	return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func appendACLRole(style *Style, dst []byte, role OID) []byte {
	if names, ok := style.Names.(RoleNames); ok {
		if name, found := names.NameOfRole(role); found && strings.ContainsFunc(name, needsACLQuotes) {
			return append(dst, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`...)
		} else if found {
			return append(dst, name...)
		}
	}
	return strconv.AppendUint(dst, uint64(role), 10)
}

func (aclitemIO) Parse(style *Style, text string, _ int32) (_ Value, err error) {
	grantee, text := cutACLRole(text)
	if !strings.HasPrefix(text, "=") {
		if grantee != "group" && grantee != "user" {
			return Value{}, invalidACL(`unrecognized key word: "%s"`, grantee).WithHint(`ACL key word must be "group" or "user".`)
		}
		if grantee, text = cutACLRole(text); grantee == "" {
			return Value{}, invalidACL("missing name").WithHint(`A name must follow the "group" or "user" key word.`)
		}
	}
	text, found := strings.CutPrefix(text, "=")
	if !found {
		return Value{}, invalidACL(`missing "=" sign`)
	}
	item := ACLItem{Grantor: bootstrapSuperuser}
	for last := uint32(0); text != "" && (text[0] == '*' || text[0]|' ' >= 'a' && text[0]|' ' <= 'z'); text = text[1:] {
		if text[0] == '*' {
			item.Grantable |= last
			continue
		}
		bit := strings.IndexByte(PrivilegeLetters, text[0])
		if bit < 0 {
			return Value{}, invalidACL(`invalid mode character: must be one of "%s"`, PrivilegeLetters)
		}
		last = 1 << bit
		item.Privileges |= last
	}
	if grantee != "" {
		if item.Grantee, err = aclRole(style, grantee); err != nil {
			return Value{}, err
		}
	}
	if rest, found := strings.CutPrefix(text, "/"); found {
		var grantor string
		if grantor, text = cutACLRole(rest); grantor == "" {
			return Value{}, invalidACL(`a name must follow the "/" sign`)
		}
		if item.Grantor, err = aclRole(style, grantor); err != nil {
			return Value{}, err
		}
	}
	if strings.TrimSpace(text) != "" {
		return Value{}, invalidACL("extra garbage at the end of the ACL specification")
	}
	return StringValue(item.Encode()), nil
}

func invalidACL(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTextRepresentation, format, args...)
}

// cutACLRole reads a name, of which any part may be quoted, and the spaces around it.
func cutACLRole(text string) (role, rest string) {
	var name []byte
	quoted := false
	for text = strings.TrimSpace(text); text != ""; text = text[1:] {
		switch c := text[0]; {
		case quoted && strings.HasPrefix(text, `""`):
			name, text = append(name, c), text[1:]
		case c == '"':
			quoted = !quoted
		case quoted || c > unicode.MaxASCII || !needsACLQuotes(rune(c)):
			name = append(name, c)
		default:
			return string(name), strings.TrimSpace(text)
		}
	}
	return string(name), ""
}

// aclRole also takes an OID, which is how stored SQL spells a role.
func aclRole(style *Style, name string) (OID, error) {
	if names, ok := style.Names.(RoleNames); ok {
		if role, found := names.RoleNamed(name); found {
			return role, nil
		}
	}
	if role, err := strconv.ParseUint(name, 10, 32); err == nil {
		return OID(role), nil
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}
