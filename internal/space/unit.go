package space

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
)

// One full turn in the units that cells can name.
const (
	degreesInTurn  = 360
	gradiansInTurn = 400
	hoursInDay     = 24
)

// setTurn sets the unit from the length of a full turn in it.
func (s *Space) setTurn(turn float64) {
	// No unit has 180, 200 or π to the turn, so for an axis these can only be its own period.
	if s.Kind == Axial && (turn == degreesInTurn/2 || turn == gradiansInTurn/2 || isRounded(turn, math.Pi)) {
		turn *= 2
	}
	switch {
	case turn == degreesInTurn:
		s.Unit = Degrees
	case math.Abs(turn-2*math.Pi) < 0.005:
		s.Unit = Radians
	default:
		s.Turn = turn
	}
}

// takeUnits reconciles the units that a table's cells state with what is known already:
// from the options, or from the fit that new rows are for.
func (o *Observations) takeUnits(notations map[string]table.Notation, names []string) error {
	for c, name := range names {
		var err error
		n := notations[name]
		switch {
		case n.Unit == "":
		case o.Kind.angular():
			err = o.takeAngleUnit(c, n)
		default:
			err = o.takeColumnUnit(c, n)
		}
		if err != nil {
			return input.Errorf("%s: column %q %w", o.Source, name, err)
		}
		switch {
		case n.Step > 0:
			o.Notes = append(o.Notes, fmt.Sprintf("read the points of the compass in column %q as degrees clockwise from north", name))
		case n.Clock && o.Unit != Degrees:
			o.Notes = append(o.Notes, fmt.Sprintf("read the times in column %q as hours", name))
		case n.Unit != "" && !o.Kind.angular():
			o.Notes = append(o.Notes, fmt.Sprintf("read column %q in %s", name, n.Unit))
		}
	}
	return nil
}

func (o *Observations) takeColumnUnit(c int, n table.Notation) error {
	if n.Step > 0 {
		return fmt.Errorf("holds points of the compass, which wrap round at north; fit it with Options.Kind = Circular, not %s", o.Kind.Setting())
	}
	for other, unit := range o.ColumnUnits {
		switch {
		case unit == "" || table.SameUnit(unit, n.Unit):
		case other == c:
			return fmt.Errorf("is in %q, but the fit's data were in %q; convert it", n.Unit, unit)
		case o.Kind.ScaleFree():
			return fmt.Errorf("is in %q, but column %q is in %q; convert all the columns of %s to one unit", n.Unit, o.Columns[other], unit, o.Kind.Setting())
		}
	}
	units := make([]string, len(o.Columns))
	copy(units, o.ColumnUnits)
	units[c], o.ColumnUnits = n.Unit, units
	return nil
}

func (o *Observations) takeAngleUnit(c int, n table.Notation) error {
	stated := Space{Kind: o.Kind, Unit: Unit(n.Unit)}
	switch n.Unit {
	case table.Degrees:
		stated.Unit = Degrees
	case table.Radians:
		stated.Unit = Radians
	case table.Gradians:
		stated.Turn = gradiansInTurn
	case table.Hours:
		// 53:19:06 is also a way to write degrees, but only a value past 24 shows that.
		beyondDay := n.Clock && slices.ContainsFunc(o.Values[c], func(x float64) bool { return math.Abs(x) > hoursInDay })
		switch {
		case beyondDay && o.Unit == Degrees:
			return nil
		case beyondDay && o.Turn == 0:
			return errors.New(`has values past 24:00; set Options.Unit = "deg" if they are degrees:minutes:seconds, ` +
				"or fit them with Options.Kind = Circular and Options.Period = 24 if they are hours")
		}
		if stated.Turn = hoursInDay; !n.Clock || o.Turn < hoursInDay && o.Turn > 1 {
			stated.Turn = cmp.Or(o.Turn, hoursInDay) // a tide, say, has a shorter period
		}
	default:
		if o.Turn == 0 {
			return fmt.Errorf("is in %q, which is not a known unit of angle; convert it to degrees, or if it repeats with some period, fit it with Options.Kind = Circular and Options.Period", n.Unit)
		}
		stated.Turn = o.Turn
	}
	switch known := o.Unit != "" || o.Turn > 0; {
	case o.Kind == Angles && stated.Turn > 0:
		return fmt.Errorf("is in %q, but Options.Kind = Angles takes degrees or radians; convert it, or if it goes all round a circle or a day, fit it with Options.Kind = Circular", n.Unit)
	case known && (o.Turn != stated.Turn || o.Unit != "" && o.Unit != stated.Unit):
		return fmt.Errorf("is written in %s, but is to be read in %s; convert it, or fit it without Options.Unit and Options.Period, since it shows its own unit", stated.UnitName(), o.UnitName())
	}
	o.Unit, o.Turn = stated.Unit, stated.Turn
	return nil
}

// inferUnit finds the unit of bare angles, or refuses them if they leave room for doubt.
func (o *Observations) inferUnit(notations map[string]table.Notation) error {
	if !o.Kind.angular() || o.Unit != "" || o.Turn > 0 {
		return nil
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	headings := ""
	for c := range o.Values {
		column := o.measured(c)
		lo, hi = min(lo, slices.Min(column)), max(hi, slices.Max(column))
		headings += " " + o.Columns[c] + " " + notations[o.Columns[c]].Caption
	}
	size, named := max(hi, -lo), namedUnit(headings)
	// Radians may have been rounded up, to 6.3 at one decimal.
	fitsRadians := size <= 6.5
	switch {
	case named == table.Radians && fitsRadians:
		o.Unit = Radians
	case o.Kind == Angles && named == otherUnit:
		return input.Errorf(`%s: the heading of %q suggests a unit other than degrees or radians; convert the angles to degrees, and if they are, set Options.Unit = "deg"`,
			o.Source, strings.Join(o.Columns, ","))
	case o.Kind == Angles && size > 2*math.Pi && !isRounded(size, 2*math.Pi):
		o.Unit = Degrees
	case o.Kind == Angles:
		return input.Errorf(`%s: no angle in %q exceeds 2π (the largest is %v), so they could be degrees or radians; say which with Options.Unit = "deg" or Options.Unit = "rad"`,
			o.Source, strings.Join(o.Columns, ","), size)
	case named == table.Degrees && !fitsRadians, named == "" && o.Kind.onlyDegreesFit(lo, hi):
		o.Unit = Degrees
	default:
		advice := ""
		if looksMilitary(o.Values[0]) {
			advice = ". If they are times such as 1430, write them as 14:30 instead"
		}
		return input.Errorf(`%s: column %q runs from %v to %v, which does not show its unit; set Options.Unit = "deg", Options.Unit = "rad", or one full turn with Options.Period: `+
			"24 for hours, 12 for months, 365.25 for days of the year, 400 for gradians, 1 for turns or fractions of a day%s",
			o.Source, o.Columns[0], lo, hi, advice)
	}
	o.UnitInferred = true
	return nil
}

// onlyDegreesFit reports whether periodic values from lo to hi suit degrees, and no
// other common unit.
func (k Kind) onlyDegreesFit(lo, hi float64) bool {
	// Turns, radians, months, hours, weeks and minutes stay below small. Per cent of a
	// cycle, and the gradians of an axis, show by filling their range.
	small, rival := 60.0, 100.0
	if k == Axial {
		small, rival = hoursInDay, gradiansInTurn/2
	}
	size := max(hi, -lo)
	fillsRival := lo >= 0 && lo < 0.1*rival && hi > 0.9*rival && hi <= rival
	return size > small && size <= degreesInTurn && !fillsRival
}

const otherUnit = "other"

// namedUnit returns the unit that headings name, as dip_deg and "Phase (rad)" do: degrees,
// radians, or "" for none. It returns otherUnit if they name another unit, or both of those.
func namedUnit(headings string) string {
	headings = strings.NewReplacer("°", " deg ", "º", " deg ", "%", " pct ").Replace(strings.ToLower(headings))
	words := strings.FieldsFunc(headings, func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.Contains([]string{"day", "dayofyear", "julianday", "date"}, strings.Join(words, "")) {
		return otherUnit
	}
	named := ""
	for _, word := range words {
		switch unit := table.AngleUnit(word); {
		case unit == "" && !slices.Contains([]string{"doy", "yday", "jday", "julian", "pct", "percent"}, word), unit == table.Hours:
			// Hours cannot pass for degrees, and the word often says when a bearing was taken.
		case unit == "" || unit == table.Gradians || named != "" && unit != named:
			return otherUnit
		default:
			named = unit
		}
	}
	return named
}

// looksMilitary reports whether a column could hold times such as 1430, which no period suits.
func looksMilitary(column []float64) bool {
	notTime := func(x float64) bool { return x != math.Trunc(x) || x < 0 || x > 2400 || math.Mod(x, 100) >= 60 }
	return !slices.ContainsFunc(column, notTime) && slices.Max(column) > degreesInTurn
}

// checkSixtieths refuses minutes that are written as hundredths, as in 14.30 or 1430 for
// half past two. They would leave a false gap at the end of every hour or degree.
func (o *Observations) checkSixtieths() error {
	// So many different hundredths would all stay below 60 by chance once in a million columns.
	const enough = 25
	for c := range o.Values {
		column := o.measured(c)
		switch {
		case o.Turn == 100*hoursInDay && looksMilitary(column):
			return input.Errorf("%s: column %q holds times such as 1430, which no period suits; write them as 14:30", o.Source, o.Columns[c])
		case o.Turn != hoursInDay && o.Unit != Degrees:
			continue
		}
		wholes, hundredths := map[float64]bool{}, map[float64]bool{}
		decimal := slices.ContainsFunc(column, func(x float64) bool {
			whole, fraction := math.Modf(math.Abs(x))
			wholes[whole], hundredths[math.Round(100*fraction)] = true, true
			return fraction >= 0.5999
		})
		if !decimal && len(hundredths) >= enough && len(wholes) >= enough/5 {
			return input.Errorf("%s: no value in column %q ends in .60 to .99, so its decimals seem to be minutes; write 14.30 as 14:30 if it is a time, or as 14°30' if it is an angle",
				o.Source, o.Columns[c])
		}
	}
	return nil
}

// UnitName says what the unit of angles is, as in "deg" or "period 24". It is empty
// for other kinds of data.
func (s *Space) UnitName() string {
	switch {
	case s.Turn == 0:
		return string(s.Unit)
	case s.Unit == "":
		return fmt.Sprintf("period %v", s.Period())
	}
	return fmt.Sprintf("%s, period %v", s.Unit, s.Period())
}

// UnitOf returns the unit of the results for a column, or "" if it has no known name.
func (s *Space) UnitOf(c int) string {
	if s.Kind == Values && c < len(s.ColumnUnits) {
		return s.ColumnUnits[c]
	}
	return string(s.Unit)
}

// SameMeasure reports whether densities on two spaces are per the same unit.
func (s *Space) SameMeasure(other *Space) bool {
	return s.Kind == other.Kind && s.Turn == other.Turn && (s.Turn > 0 || s.Unit == other.Unit)
}
