package datetime

var monthNames = map[string]int64{
	"jan": 1, "january": 1, "feb": 2, "february": 2, "mar": 3, "march": 3, "apr": 4, "april": 4, "may": 5,
	"jun": 6, "june": 6, "jul": 7, "july": 7, "aug": 8, "august": 8, "sep": 9, "sept": 9, "september": 9,
	"oct": 10, "october": 10, "nov": 11, "november": 11, "dec": 12, "december": 12,
}

// keywords maps the other words of date and time input to the parts that they supply.
var keywords = map[string]parts{
	"sun": weekdayPart, "sunday": weekdayPart, "mon": weekdayPart, "monday": weekdayPart,
	"tue": weekdayPart, "tues": weekdayPart, "tuesday": weekdayPart,
	"wed": weekdayPart, "weds": weekdayPart, "wednesday": weekdayPart,
	"thu": weekdayPart, "thur": weekdayPart, "thurs": weekdayPart, "thursday": weekdayPart,
	"fri": weekdayPart, "friday": weekdayPart, "sat": weekdayPart, "saturday": weekdayPart,

	"am": meridiemPart, "pm": meridiemPart, "ad": eraPart, "bc": eraPart, "dst": daylightPart,
	"now": dateParts | clockPart | zonePart, "allballs": clockPart | zonePart,
	"yesterday": dateParts, "today": dateParts, "tomorrow": dateParts,
	"epoch": specialPart, "infinity": specialPart, "+infinity": specialPart, "-infinity": specialPart,
	"t": 0, "j": 0, "jd": 0, "julian": 0, "at": 0, "on": 0,
	// These label the fields of an interval, where a number may follow them without a space.
	"y": 0, "m": 0, "d": 0, "h": 0, "mm": 0, "s": 0,
}
