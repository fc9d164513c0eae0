package types

// NewDomain returns a domain. Its constraints are the catalog's.
func NewDomain(id Identity, base *Type, typmod int32) *Type {
	t := &Type{Kind: base.Kind, Length: base.Length, Category: base.Category}
	t.Form, t.Base, t.BaseTypmod = Domain, base, typmod
	underlying, typmod := t.UnderlyingWith(NoTypmod)
	io := domainIO{underlying.IO, t, typmod}
	if t.IO = io; underlying.Kind == KindBytes {
		if ordering, ok := underlying.IO.(Ordering); ok {
			t.IO = orderedDomainIO{io, ordering}
		}
	}
	return id.define(t)
}

// domainIO is the IO of the underlying type, with checks on what comes in.
type domainIO struct {
	IO
	domain *Type
	typmod int32
}

type orderedDomainIO struct {
	domainIO
	Ordering
}

func (io domainIO) Parse(style *Style, text string, _ int32) (Value, error) {
	v, err := io.IO.Parse(style, text, io.typmod)
	if err != nil {
		return v, err
	}
	return v, style.Names.CheckDomain(io.domain, v)
}

func (io domainIO) Receive(style *Style, data string, _ int32) (Value, error) {
	v, err := io.IO.Receive(style, data, io.typmod)
	if err != nil {
		return v, err
	}
	return v, style.Names.CheckDomain(io.domain, v)
}

// CheckNull checks that NULL is a value of t. Whoever reads input calls it in place of Parse or Receive.
func CheckNull(style *Style, t *Type) error {
	if t.Form != Domain {
		return nil
	}
	return style.Names.CheckDomain(t, Null())
}
