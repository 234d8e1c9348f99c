package special

import "math"

// besselLarge is where the asymptotic series' smallest term falls below rounding error.
const besselLarge = 20

// LogI0Scaled returns log I0(x) - |x|, where I0 is the modified Bessel function.
func LogI0Scaled(x float64) float64 {
	x = math.Abs(x)
	if x < besselLarge {
		rest0, _ := besselPowers(x)
		return math.Log1p(rest0) - x
	}
	rest0, _ := besselAsymptotic(x)
	return math.Log((1+rest0)/math.Sqrt(x)) - logRootTwoPi
}

// BesselRatio returns I1(x)/I0(x), the mean resultant length of a von Mises
// distribution of concentration x.
func BesselRatio(x float64) float64 {
	if math.Abs(x) < besselLarge {
		rest0, rest1 := besselPowers(x)
		return x / 2 * (1 + rest1) / (1 + rest0)
	}
	rest0, rest1 := besselAsymptotic(math.Abs(x))
	return math.Copysign((1+rest1)/(1+rest0), x)
}

// besselPowers sums the power series of I0(x) and 2 I1(x)/x, less their leading 1.
func besselPowers(x float64) (rest0, rest1 float64) {
	q := x * x / 4
	for k, term := 1.0, q; term > 0x1p-55*rest0; k++ {
		r := 1 / (k + 1)
		rest0 += term
		rest1 += term * r
		term *= q * r * r
	}
	return rest0, rest1
}

// besselAsymptotic sums the large-x series of I0(x) and I1(x), each over
// exp(x)/sqrt(2 pi x), less their leading 1.
func besselAsymptotic(x float64) (rest0, rest1 float64) {
	term0, term1 := 1.0, 1.0
	for k := 1.0; term0 > 0x1p-54; k++ {
		odd, r := (2*k-1)*(2*k-1), 1/(8*k*x)
		term0 *= odd * r
		term1 *= (odd - 4) * r
		rest0 += term0
		rest1 += term1
	}
	return rest0, rest1
}
