package duration

import (
	"strings"
	"time"
)

// guess reads the spellings of people and of other tools, such as "2d",
// "5 min" and "PT1H30M". It serves hints only: no rule accepts them.
func guess(value string) (time.Duration, bool) {
	if value == "0" {
		return 0, true
	}
	if period, ok := strings.CutPrefix(value, "P"); ok {
		// In ISO 8601, M means months before the T and minutes after it.
		date, clock, _ := strings.Cut(period, "T")
		value = date + strings.ToLower(clock)
	}
	var total time.Duration
	for rest := value; rest != ""; {
		var number, name string
		number, name, rest = cutTerm(rest)
		unit, times := unitNamed(strings.TrimSpace(name))
		d, err := time.ParseDuration(number + unit)
		if times == 0 || err != nil || d > (Forever-total)/time.Duration(times) {
			return 0, false
		}
		total += d * time.Duration(times)
	}
	return total, value != ""
}

// unitNamed returns what name stands for as a multiple of one of Go's units, or
// zero times if it has no fixed length.
func unitNamed(name string) (unit string, times int64) {
	if name == "M" { // minutes to some, months to others
		return "", 0
	}
	switch name = strings.ToLower(name); name {
	case "w", "wk", "week", "weeks":
		return "h", 7 * 24
	case "d", "day", "days":
		return "h", 24
	case "hr", "hrs", "hour", "hours":
		return "h", 1
	case "min", "mins", "minute", "minutes":
		return "m", 1
	case "sec", "secs", "second", "seconds":
		return "s", 1
	case "msec", "millis", "millisecond", "milliseconds":
		return "ms", 1
	}
	if isUnit(name) {
		return name, 1
	}
	return "", 0
}
