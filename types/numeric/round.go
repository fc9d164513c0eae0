package numeric

import (
	"bytes"
	"strconv"

	"github.com/pgcalf/pgcalf/pgerr"
)

// rounding says what happens to a magnitude that loses digits.
type rounding uint8

const (
	down rounding = iota
	halfUp
	up
)

// rescale gives n that many decimal places. A negative scale rounds to the left of the point.
func (n Number) rescale(scale int, mode rounding) Number {
	if !n.IsFinite() {
		return n
	}
	drop, mag := n.Scale()-scale, n.mag
	switch {
	case drop <= 0:
		mag = mag.shift(-drop)
	case drop > maxPower128 && drop > mag.digits() && mode != up:
		mag = magnitude{}
	case mode == halfUp:
		mag = mag.quoRound(pow10(drop))
	default:
		var lost magnitude
		if mag, lost = mag.quoRem(pow10(drop)); mode == up && !lost.isZero() {
			mag = mag.add(small(1))
		}
	}
	return finite(n.isNegative(), mag.shift(max(-scale, 0)), max(scale, 0))
}

func clampScale(scale int) int { return min(max(scale, -MaxIntegerDigits-1), MaxScale) }

// Round rounds to so many decimal places, halves away from zero.
func (n Number) Round(scale int) (Number, error) {
	return n.rescale(clampScale(scale), halfUp).Checked()
}

// Trunc rounds to so many decimal places, towards zero.
func (n Number) Trunc(scale int) Number { return n.rescale(clampScale(scale), down) }

// Shift returns n * 10^power exactly, at a scale that may be past the limit until it is rounded.
func (n Number) Shift(power int) (Number, error) {
	if power == 0 || !n.IsFinite() || n.IsZero() {
		return n, nil
	}
	n.scale -= int32(min(power, MaxIntegerDigits+MaxScale+1)) // any more would overflow just as well
	return n.rescale(max(n.Scale(), 0), down).Checked()
}

// Ceil returns the least integer that is not below n.
func (n Number) Ceil() (Number, error) {
	if n.isNegative() {
		return n.Trunc(0), nil
	}
	return n.rescale(0, up).Checked()
}

// Floor returns the greatest integer that is not above n.
func (n Number) Floor() (Number, error) {
	ceiling, err := n.Neg().Ceil()
	return ceiling.Neg(), err
}

// Neg returns -n.
func (n Number) Neg() Number {
	switch {
	case n.IsNaN():
		return n
	case n.IsInfinite():
		return Infinity(-n.Sign())
	}
	return finite(!n.isNegative(), n.mag, n.Scale())
}

// Trim removes the zeros that end the fraction, so that equal values become identical.
func (n Number) Trim() Number {
	if n.mag.is64() {
		for n.scale > 0 && n.mag.lo%10 == 0 {
			n.mag.lo /= 10
			n.scale--
		}
		return n
	}
	var buf [digitBufferSize]byte
	digits := n.mag.appendDigits(buf[:0])
	zeros := len(digits) - len(bytes.TrimRight(digits, "0"))
	return n.rescale(max(n.Scale()-zeros, 0), down)
}

// Bounds is what numeric(precision, scale) declares. The zero Bounds allows every value.
type Bounds struct{ Precision, Scale int }

// Fit rounds n to the bounds' scale, and checks that it has no more digits than they allow.
func (n Number) Fit(b Bounds) (Number, error) {
	if b.Precision == 0 || n.IsNaN() {
		return n.Checked()
	}
	if n.IsInfinite() {
		return Number{}, b.errOverflow("cannot hold an infinite value")
	}
	n = n.rescale(b.Scale, halfUp)
	if limit := b.Precision - b.Scale; !n.IsZero() && n.integerDigits() > limit {
		bound := "1"
		if limit != 0 {
			bound = "10^" + strconv.Itoa(limit)
		}
		return Number{}, b.errOverflow("must round to an absolute value less than " + bound)
	}
	return n, nil
}

func (b Bounds) errOverflow(reason string) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", b.Precision, b.Scale, reason)
}

// MaxScaledDigits is the most digits that always fit the scaled form.
const MaxScaledDigits = 18

// ScaledAt returns the scale of the scaled form that holds every value within the bounds, if any does.
func (b Bounds) ScaledAt() (scale int16, ok bool) {
	return int16(max(b.Scale, 0)), b.Precision > 0 && b.Precision-min(b.Scale, 0) <= MaxScaledDigits
}

// Pow10 returns 10^n, for n up to MaxScaledDigits.
func Pow10(n int) int64 { return int64(powersOfTen[n].lo) }
