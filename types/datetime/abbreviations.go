package datetime

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// abbreviation has a fixed offset, in minutes, or else it means what it meant in a zone at the time.
type abbreviation struct {
	minutes  int64
	daylight bool
	zone     string
}

// abbreviations is PostgreSQL's default set.
var abbreviations = sync.OnceValue(func() map[string]abbreviation {
	all := map[string]abbreviation{}
	for name, minutes := range map[string]int64{
		"acst": 570, "act": -300, "acwst": 525, "aest": 600, "aft": 270, "akst": -540, "almt": 360, "amt": -240, "ast": -240,
		"awst": 480, "azot": -60, "bdt": 360, "bnt": 480, "bort": 480, "bot": -240, "bra": -180, "brt": -180, "btt": 360,
		"cast": 570, "cct": 480, "cet": 60, "chast": 765, "chut": 600, "cot": -300, "cst": -360, "cxt": 420, "ddut": 600, "eat": 180,
		"eet": 120, "egt": -60, "est": -300, "fet": 180, "fjt": 720, "fnt": -120, "galt": -360, "gamt": -540, "gft": -180,
		"gilt": 720, "gmt": 0, "hkt": 480, "hst": -600, "ict": 420, "irt": 210, "ist": 120, "jayt": 540, "jst": 540, "kst": 540,
		"lhst": 630, "ligt": 600, "mart": -570, "met": 60, "mez": 60, "mht": 720, "mmt": 390, "mpt": 600, "mst": -420, "mut": 240,
		"mvt": 300, "myt": 480, "nft": -210, "npt": 345, "nst": -210, "nzst": 720, "nzt": 720, "pet": -300, "pgt": 600, "pht": 480,
		"pkt": 300, "pmst": -180, "pont": 660, "pst": -480, "pwt": 540, "ret": 240, "sast": 120, "sct": 240, "taht": -600,
		"tft": 300, "tjt": 300, "tot": 780, "trut": 600, "tvt": 720, "uct": 0, "ut": 0, "utc": 0, "uyt": -180, "uzt": 300,
		"vut": 660, "wakt": 720, "wast": 420, "wat": 60, "wet": 0, "wft": 720, "wgt": -180, "xjt": 360, "yapt": 600, "z": 0,
		"zulu": 0,
	} {
		all[name] = abbreviation{minutes: minutes}
	}
	for name, minutes := range map[string]int64{
		"acdt": 630, "acsst": 630, "adt": -180, "aedt": 660, "aesst": 660, "akdt": -480, "almst": 420, "awsst": 540, "azost": 0,
		"bdst": 120, "brst": -120, "bst": 60, "cadt": 630, "cdt": -300, "cest": 120, "cetdst": 120, "chadt": 825, "clst": -180,
		"edt": -240, "eest": 180, "eetdst": 180, "egst": 0, "fjst": 780, "fnst": -60, "idt": 180, "kdt": 600, "kgst": 360,
		"mdt": -360, "mest": 120, "mesz": 120, "metdst": 120, "msd": 240, "must": 300, "ndt": -150, "nzdt": 780, "pdt": -420,
		"pkst": 360, "pmdt": -120, "pyst": -180, "sadt": 630, "ulast": 540, "uyst": -120, "uzst": 360, "wadt": 480, "wdt": 540,
		"wetdst": 60, "wgst": -120, "yekst": 360,
	} {
		all[name] = abbreviation{minutes: minutes, daylight: true}
	}
	for name, zone := range map[string]string{
		"amst": "Asia/Yerevan", "anast": "Asia/Anadyr", "anat": "Asia/Anadyr", "arst": "America/Argentina/Buenos_Aires",
		"art": "America/Argentina/Buenos_Aires", "azst": "Asia/Baku", "azt": "Asia/Baku", "ckt": "Pacific/Rarotonga",
		"clt": "America/Santiago", "davt": "Antarctica/Davis", "easst": "Pacific/Easter", "east": "Pacific/Easter",
		"fkst": "Atlantic/Stanley", "fkt": "Atlantic/Stanley", "gest": "Asia/Tbilisi", "get": "Asia/Tbilisi",
		"gyt": "America/Guyana", "iot": "Indian/Chagos", "irkst": "Asia/Irkutsk", "irkt": "Asia/Irkutsk", "kgt": "Asia/Bishkek",
		"kost": "Pacific/Kosrae", "krast": "Asia/Krasnoyarsk", "krat": "Asia/Krasnoyarsk", "lhdt": "Australia/Lord_Howe",
		"lint": "Pacific/Kiritimati", "lkt": "Asia/Colombo", "magst": "Asia/Magadan", "magt": "Asia/Magadan",
		"mawt": "Antarctica/Mawson", "msk": "Europe/Moscow", "novst": "Asia/Novosibirsk", "novt": "Asia/Novosibirsk",
		"nut": "Pacific/Niue", "omsst": "Asia/Omsk", "omst": "Asia/Omsk", "petst": "Asia/Kamchatka", "pett": "Asia/Kamchatka",
		"pyt": "America/Asuncion", "sgt": "Asia/Singapore", "tkt": "Pacific/Fakaofo", "tmt": "Asia/Ashgabat",
		"ulat": "Asia/Ulaanbaatar", "vet": "America/Caracas", "vlast": "Asia/Vladivostok", "vlat": "Asia/Vladivostok",
		"volt": "Europe/Volgograd", "yakst": "Asia/Yakutsk", "yakt": "Asia/Yakutsk", "yekt": "Asia/Yekaterinburg",
	} {
		all[name] = abbreviation{zone: zone}
	}
	return all
})

func (a abbreviation) resolve(name string) NamedZone {
	if a.zone != "" {
		return NamedZone{databaseZone(a.zone), strings.ToUpper(name)}
	}
	return NamedZone{Location: time.FixedZone(name, int(a.minutes)*60)}
}

// ZoneState is what a zone or an abbreviation means at some instant.
type ZoneState struct {
	Abbreviation string
	Offset       int64
	Daylight     bool
}

// State is what holds in a zone at the finite instant t.
func (t Timestamp) State(zone *time.Location) ZoneState { return stateOf(t.in(zone)) }

func stateOf(t time.Time) ZoneState {
	name, offset := t.Zone()
	return ZoneState{name, int64(offset), t.IsDST()}
}

// Abbreviations yields every abbreviation, in order, with its meaning at an instant.
func Abbreviations(at Timestamp) iter.Seq[ZoneState] {
	return func(yield func(ZoneState) bool) {
		for _, name := range slices.Sorted(maps.Keys(abbreviations())) {
			a := abbreviations()[name]
			state := a.resolve(name).state(at)
			if !yield(ZoneState{strings.ToUpper(name), state.Offset, state.Daylight || a.daylight}) {
				return
			}
		}
	}
}

// NamedZone is a zone as a user named it. If that was by an abbreviation whose meaning has changed,
// such as MSK, it stands for that meaning even while the zone's clocks follow another.
type NamedZone struct {
	*time.Location
	abbreviation string
}

// Offset is the offset at the finite instant t.
func (z NamedZone) Offset(t Timestamp) int64 { return z.state(t).Offset }

// UTC is the instant that a local time stands for.
func (z NamedZone) UTC(local Timestamp) (Timestamp, error) {
	if !local.Finite() {
		return local, nil
	}
	return NewTimestamp(int64(local) - z.offsetOfLocal(local)*MicrosPerSecond)
}

func (z NamedZone) offsetOfLocal(local Timestamp) int64 {
	offset := local.offsetOfLocal(z.Location)
	if state, ok := z.meaning(local - Timestamp(offset*MicrosPerSecond)); ok {
		return state.Offset
	}
	return offset
}

func (z NamedZone) state(t Timestamp) ZoneState {
	if state, ok := z.meaning(t); ok {
		return state
	}
	return t.State(z.Location)
}

// meaning finds the abbreviation's last use up to t, or else its first use.
func (z NamedZone) meaning(t Timestamp) (_ ZoneState, found bool) {
	if z.abbreviation == "" {
		return ZoneState{}, false
	}
	// Rules that recur have no end, but by 2037 they have given all the names that they will.
	const horizon = 37 * 365 * MicrosPerDay
	from := min(t, horizon).in(z.Location)
	for at := from; ; {
		if state := stateOf(at); state.Abbreviation == z.abbreviation {
			return state, true
		}
		start, _ := at.ZoneBounds()
		if start.IsZero() {
			break
		}
		at = start.Add(-time.Second)
	}
	for at := from; ; {
		_, end := at.ZoneBounds()
		if !end.After(at) || FromTime(end) > horizon {
			return ZoneState{}, false
		}
		if at = end; stateOf(at).Abbreviation == z.abbreviation {
			return stateOf(at), true
		}
	}
}
