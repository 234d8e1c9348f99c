package table

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A wording says how strongly a cell suggests that its row sums up other rows.
type wording uint8

const (
	ordinary wording = iota
	// A short label, such as SD, N or Max, is as often a place, an element or a name.
	shortLabel
	// A phrase starts or ends with a statistic, as "north total" and "Total phosphorus" do.
	phrase
	// A statistic is a word such as Total or Mean, alone.
	statistic
	// A subtotal is one of the few words that can mean nothing else.
	subtotal
)

var wordings = func() map[string]wording {
	all := map[string]wording{}
	for w, words := range map[wording]string{
		shortLabel: "n,count,sd,s.d,se,s.e,sem,cv,var,variance,min,max,minimum,maximum,range,mode,iqr,std,ci,95% ci,q1,q3,all,overall,media,média,25%,50%,75%",
		statistic: "total,totals,sum,mean,means,average,avg,median,summe,gesamt,mittelwert,moyenne,somme,promedio,suma,totale," +
			"totaal,gemiddelde,итого,среднее,合计,合計,总计,平均,平均值",
		subtotal: "subtotal,sub-total,sub total,grand total,grand mean,overall mean,stdev,stddev,st dev,std dev,st. dev,std. dev,st.dev,std.dev," +
			"standard deviation,standard error,std error,std. error,skewness,kurtosis,standardabweichung,écart-type,écart type," +
			"zwischensumme,sous-total,小计,小計",
	} {
		for word := range strings.SplitSeq(words, ",") {
			all[word] = w
		}
	}
	return all
}()

// wordingOf classifies a cell. For a phrase it also returns the statistic in it, and the rest.
func wordingOf(cell string) (w wording, word, rest string) {
	const longest = 80
	if len(cell) > longest {
		return ordinary, "", ""
	}
	if cell = strings.TrimRight(cell, ":.= "); lookUp(cell) != ordinary {
		return lookUp(cell), cell, ""
	}
	const gaps = " :(_,"
	if i := strings.IndexAny(cell, gaps); i > 0 && lookUp(cell[:i]) >= statistic {
		return phrase, cell[:i], strings.Trim(cell[i:], gaps+")-")
	}
	if word, ok := strings.CutSuffix(cell, "(%)"); ok && lookUp(trim(word)) == shortLabel {
		return shortLabel, trim(word), ""
	}
	cell = strings.TrimSuffix(cell, ")")
	if i := strings.LastIndexAny(cell, gaps); i > 0 && lookUp(cell[i+1:]) >= statistic {
		return phrase, cell[i+1:], strings.Trim(cell[:i], gaps+"-")
	}
	return ordinary, "", ""
}

// lookUp returns the wording of a word in any case. It runs on every row, so it must not allocate.
func lookUp(word string) wording {
	var buffer [24]byte
	if len(word) > len(buffer) {
		return ordinary
	}
	lower := buffer[:0]
	for _, r := range word {
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	return wordings[string(lower)]
}

// A runningSum follows one numeric column down some rows.
type runningSum struct {
	rows int
	sum  float64
}

// yields reports whether x equals the sum so far, or the mean, to as many decimals as its cell shows.
func (s runningSum) yields(cell string, x float64) (sum, mean bool) {
	if s.rows < 2 {
		return false, false
	}
	decimals := 0
	if i := strings.LastIndexAny(cell, ".,"); i >= 0 {
		decimals = len(cell[i+1:]) - len(strings.TrimLeft(cell[i+1:], "0123456789"))
	}
	tolerance := 0.5*math.Pow10(-decimals) + 1e-9*math.Abs(x)
	return math.Abs(s.sum-x) <= tolerance, math.Abs(s.sum/float64(s.rows)-x) <= tolerance
}
