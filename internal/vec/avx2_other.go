//go:build !amd64 || purego

package vec

const hasAVX2 = false

// These let vec.go compile where there is no assembly. They are never reached.

func logAVX2(dst, x []float64) { logPortable(dst, x) }

func expAVX2(dst, x []float64) { expPortable(dst, x) }

func expDiffAVX2(dst, x, shift []float64) { expDiffPortable(dst, x, shift) }

func maxAVX2(dst, x []float64) { maxPortable(dst, x) }

func fillAVX2(dst []float64, c float64) { fillPortable(dst, c) }

func axpyAVX2(dst []float64, a float64, x []float64) { axpyPortable(dst, a, x) }

func mulAVX2(dst, x, y []float64) { mulPortable(dst, x, y) }

func divAVX2(dst, x, y []float64) { divPortable(dst, x, y) }

func sumAVX2(x []float64) float64 { return sumPortable(x) }

func dotAVX2(x, y []float64) float64 { return dotPortable(x, y) }

func dotLogAVX2(w, x []float64) float64 { return dotLogPortable(w, x) }

func affineAVX2(dst []float64, c float64, coef, data []float64, stride int) {
	affinePortable(dst, c, coef, data, stride)
}

func subtractAVX2(dst, coef, data []float64, stride int) { subtractPortable(dst, coef, data, stride) }

func dotsAVX2(dst, x, data []float64, stride int) { dotsPortable(dst, x, data, stride) }

func logLinearAVX2(dst []float64, c float64, power []float64, total float64, rate, data []float64, stride int) {
	logLinearPortable(dst, c, power, total, rate, data, stride)
}

func quadraticAVX2(dst []float64, c, scale float64, shift, lower, data []float64, stride int) {
	quadraticPortable(dst, c, scale, shift, lower, data, stride)
}

func softmaxAVX2(top, data []float64, stride, cols int) { softmaxPortable(top, data, stride, cols) }

func chooseAVX2(labels []int32, total, u, data []float64, stride, cols int) {
	choosePortable(labels, total, u, data, stride, cols)
}
