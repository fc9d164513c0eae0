package datetime

// abbreviations gives the offsets, in minutes, of the common zone abbreviations.
var abbreviations = map[string]int{
	"z": 0, "zulu": 0, "ut": 0, "utc": 0, "uct": 0, "gmt": 0,
	// Europe and Africa
	"wet": 0, "bst": 60, "cet": 60, "cest": 120, "met": 60, "mest": 120, "metdst": 120, "mez": 60, "mesz": 120,
	"eet": 120, "eest": 180, "fet": 180, "msd": 240, "wat": 60, "sast": 120, "eat": 180,
	// The Americas
	"nst": -210, "ndt": -150, "ast": -240, "adt": -180, "est": -300, "edt": -240, "cst": -360, "cdt": -300,
	"mst": -420, "mdt": -360, "pst": -480, "pdt": -420, "akst": -540, "akdt": -480, "hst": -600,
	"art": -180, "brt": -180, "brst": -120, "uyt": -180, "bot": -240, "vet": -240, "cot": -300, "pet": -300,
	// Asia and Oceania
	"ist": 120, "idt": 180, "irt": 210, "aft": 270, "pkt": 300, "npt": 345, "bdt": 360, "mmt": 390, "ict": 420,
	"hkt": 480, "sgt": 480, "myt": 480, "pht": 480, "jst": 540, "kst": 540,
	"awst": 480, "acst": 570, "acdt": 630, "aest": 600, "aedt": 660, "nzt": 720, "nzst": 720, "nzdt": 780,
}

// irregularZoneWords are the words in IANA's names that are not simply capitalised.
var irregularZoneWords = []string{
	"UTC", "UCT", "GMT", "US", "GB", "NZ", "CHAT", "PRC", "ROC", "ROK", "SU", "ACT", "LHI", "NSW", "IN",
	"CET", "EET", "MET", "WET", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT", "HST", "au", "es", "of",
	"BajaNorte", "BajaSur", "ComodRivadavia", "DeNoronha", "DumontDUrville", "EasterIsland", "McMurdo",
}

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
