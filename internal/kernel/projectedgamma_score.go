package kernel

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// The projected Gamma's derivatives are simplest in the log shapes and log rates,
// because q = β∘x / (β·x) is Dirichlet(α). They are found there, as runs of 2d
// numbers, and pulled back to the free coordinates.

func (k projectedGamma) Guess(a Atom, mean, cov []float64) {
	n := k.d - 1
	copy(a, mean)
	if n == 1 {
		a[1], a[2] = math.Log(cov[0]), 0
		return
	}
	// If the logs are independent with variances t, the variance of a centred log
	// is tₖ(1 − 2/d) + Σt/d². Working from those treats every coordinate alike.
	d := float64(k.d)
	at := func(i, j int) float64 { return cov[max(i, j)*n+min(i, j)] }
	var all, trace float64
	for i := range n {
		trace += at(i, i)
		for j := range n {
			all += at(i, j)
		}
	}
	total := (trace - all/d) * d / (d - 1)
	variance := func(centred float64) float64 { return max((centred-total/(d*d))/(1-2/d), centred/4) }
	t0 := variance(all / (d * d))
	sum := t0
	for i := range n {
		row := 0.0
		for j := range n {
			row += at(i, j)
		}
		t := variance(at(i, i) - 2*row/d + all/(d*d))
		a[k.d+i] = math.Log(t / t0)
		sum += t
	}
	a[n] = math.Log(sum)
}

func (k projectedGamma) Score(grad []float64, a Atom, features vec.Matrix, w, work []float64) {
	linear, logs, g := work[:len(w)], work[Block:][:len(w)], work[2*Block:][:2*k.d]
	shape, rate, s := k.run(a, pgShape), k.run(a, pgRate), k.scalars(a)
	vec.Affine(linear, 0, rate, features.From(k.d))
	n, sumLogLinear := vec.Sum(w), vec.DotLog(w, linear)
	vec.Dots(g[:k.d], w, features)
	vec.Div(logs, w, linear)
	vec.Dots(g[k.d:], logs, features.From(k.d))
	for i, alpha := range shape {
		g[i] = alpha * (n*(s[pgDigammaTotal]-k.run(a, pgDigamma)[i]+k.run(a, pgLogRate)[i]) + g[i] - sumLogLinear)
		g[k.d+i] = n*alpha - s[pgTotal]*rate[i]*g[k.d+i]
	}
	k.pullBack(grad, 1, a, g)
}

func (k projectedGamma) Information(dst []float64, a Atom, n float64, work []float64) {
	if k.isVoid(a) {
		return
	}
	shape, total, m := k.run(a, pgShape), k.scalars(a)[pgTotal], 2*k.d
	info, common := work[:m*m], special.Trigamma(total)
	for i, u := range shape {
		for j, v := range shape {
			shapes, mixed, rates := -u*v*common, u*v/total, -u*v/(total+1)
			if i == j {
				shapes += u * u * special.Trigamma(u)
				mixed -= u
				rates += u * total / (total + 1)
			}
			info[i*m+j], info[(k.d+i)*m+k.d+j] = n*shapes, n*rates
			info[i*m+k.d+j], info[(k.d+j)*m+i] = n*mixed, n*mixed
		}
	}
	k.pullBackMatrix(dst, a, info, work[m*m:])
}

// WidthScore uses the determinant (A / (A + 1))ᵈ⁻¹ Παₖ / A.
func (k projectedGamma) WidthScore(grad []float64, a Atom, work []float64) {
	g, total := work[:2*k.d], k.scalars(a)[pgTotal]
	clear(g)
	for i, alpha := range k.run(a, pgShape) {
		g[i] = -(1 + alpha/total*(float64(k.d-1)/(total+1)-1)) / 2
	}
	k.pullBack(grad, 1, a, g)
}

// pullBack adds to every stride-th entry of dst the gradient in the free
// coordinates that corresponds to g. It overwrites g.
func (k projectedGamma) pullBack(dst []float64, stride int, a Atom, g []float64) {
	shape, drift, share := k.run(a, pgShape), k.run(a, pgDrift), k.run(a, pgShare)
	for i := 1; i < k.d; i++ {
		rate := g[k.d+i]
		dst[(i-1)*stride] -= rate
		g[i] += drift[i] * rate
		g[0] -= drift[0] * rate
	}
	sum := 0.0
	for i, alpha := range shape {
		g[i] *= -(alpha + 0.5) / (alpha + 1) // d log α / d log t
		sum += g[i]
	}
	dst[(k.d-1)*stride] += sum
	for i := 1; i < k.d; i++ {
		dst[(k.d-1+i)*stride] += g[i] - share[i]*sum
	}
}

// pullBackMatrix does the same for a symmetric matrix of second derivatives.
func (k projectedGamma) pullBackMatrix(dst []float64, a Atom, matrix, work []float64) {
	m, p := 2*k.d, k.Params()
	half := work[:p*m]
	clear(half)
	for i := range m {
		k.pullBack(half[i:], m, a, matrix[i*m:][:m])
	}
	for i := range p {
		k.pullBack(dst[i*p:], 1, a, half[i*m:][:m])
	}
}
