package sampler

import (
	"os"
	"strconv"
	"strings"
)

var tuned = func() map[string]float64 {
	m := map[string]float64{}
	for _, e := range os.Environ() {
		if k, v, _ := strings.Cut(e, "="); strings.HasPrefix(k, "SB_") {
			m[k[3:]], _ = strconv.ParseFloat(v, 64)
		}
	}
	return m
}()

func tune(name string, v float64) float64 {
	if x, ok := tuned[name]; ok {
		return x
	}
	return v
}

// Stats is temporary.
var Stats map[string]*[2]int

func stat(name string, ok bool) bool {
	if Stats != nil {
		if Stats[name] == nil {
			Stats[name] = &[2]int{}
		}
		Stats[name][0]++
		if ok {
			Stats[name][1]++
		}
	}
	return ok
}
