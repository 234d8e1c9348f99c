package space

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

const (
	scatterNodes = 2048 // in the rule for a box with three or more sides on the boundary
	maxNodes     = 4096 // in any rule
)

// A node is a point of a quadrature rule over some sides of a box. It holds the position t
// along each side, as Place takes it, and the log of its weight.
type node struct {
	t         []float64
	logWeight float64
}

// Rule returns quadrature nodes for the rounding box of value, in kernel coordinates.
// The log of the box's mean density, in the user's measure, is the log-sum-exp over
// the nodes of the kernel's log density plus the log weight. An exact row has one node.
func (s *Space) Rule(value, step []float64) (points [][]float64, logWeights []float64) {
	var edges, arcs, inner []int
	for c := range step {
		switch {
		case s.Kind == Angles && IsOpen(step[c]):
			arcs = append(arcs, c)
		case s.Touches(value[c], step[c]):
			edges = append(edges, c)
		case step[c] != 0:
			inner = append(inner, c)
		}
	}
	nodes := boxRule(len(edges), len(arcs), len(inner))
	sides, dim := slices.Concat(edges, arcs, inner), s.Dim()
	t, storage := make([]float64, len(value)), make([]float64, len(nodes)*dim)
	points, logWeights = make([][]float64, len(nodes)), make([]float64, len(nodes))
	for j, n := range nodes {
		for k, c := range sides {
			t[c] = n.t[k]
		}
		points[j] = storage[j*dim : (j+1)*dim : (j+1)*dim]
		logWeights[j] = n.logWeight + s.Place(points[j], value, step, t)
	}
	return points, logWeights
}

// boxRule returns the nodes for some sides that touch the boundary, then some arcs, which are
// missing or censored angles, and then some other sides.
func boxRule(edges, arcs, inner int) []node {
	switch {
	case edges > 2 || arcs > 0 && edges+arcs > 1:
		return scatterRule(edges, arcs+inner)
	case arcs > 0:
		return product(arcRule, innerRule(inner, len(gaussRules)))
	}
	rule := []node{{}}
	for range edges {
		rule = product(rule, edgeRules[edges-1])
	}
	rest := innerRule(inner, edges+inner)
	if len(rule)*len(rest) > maxNodes {
		return scatterRule(edges, inner)
	}
	return product(rule, rest)
}

func product(a, b []node) []node {
	nodes := make([]node, 0, len(a)*len(b))
	for _, x := range a {
		for _, y := range b {
			nodes = append(nodes, node{slices.Concat(x.t, y.t), x.logWeight + y.logWeight})
		}
	}
	return nodes
}

// edgeRules serve a box with one side on the boundary, and with two.
var edgeRules = [...][]node{edgeRule(0.25), edgeRule(0.75)}

// edgeRule is the trapezoid rule in s = log(-t). Near the boundary the integrand is
// exp(αt), which in s is one bump, shifted by -log α and otherwise the same for every
// α. The range covers α from 0.01 to 1000.
func edgeRule(h float64) []node {
	const from, to = -10, 7.3
	var nodes []node
	for s := float64(from); s < to; s += h {
		nodes = append(nodes, node{[]float64{-math.Exp(s)}, s + math.Log(h)})
	}
	// The first node also stands for all before it, where the integrand is flat in t.
	nodes[0].logWeight -= math.Log1p(-math.Exp(-h))
	return nodes
}

// arcRule resolves a component with a standard deviation of half a degree, anywhere in a right angle. Its
// nodes crowd towards both ends, where the density may be infinite.
var arcRule = func() (nodes []node) {
	const n = 160
	for j := range n {
		sin, cos := math.Sincos(math.Pi * (float64(j) + 0.5) / n)
		nodes = append(nodes, innerNode([]float64{(1 - cos) / 2}, math.Pi/2*sin/n))
	}
	return nodes
}()

// gaussRules holds the Gauss rule for each inner side of a box, by its number of sides.
var gaussRules = [...][]node{1: gaussRule(8), 2: gaussRule(4), 3: gaussRule(3), 4: gaussRule(2)}

func gaussRule(order int) []node {
	at, weight := make([]float64, order), make([]float64, order)
	quad.Legendre{}.FixedLocations(at, weight, 0, 1)
	nodes := make([]node, order)
	for j := range nodes {
		nodes[j] = innerNode(at[j:j+1], weight[j])
	}
	return nodes
}

// innerNode converts a node in fractions of sides, with its weight there, to t.
func innerNode(fractions []float64, weight float64) node {
	n := node{make([]float64, len(fractions)), math.Log(weight)}
	for k, u := range fractions {
		n.t[k] = math.Log(u)
		n.logWeight -= n.t[k]
	}
	return n
}

// innerRule covers n of the sides of a box, none of them on the boundary.
func innerRule(n, sides int) []node {
	rule := []node{{}}
	if sides < len(gaussRules) || n == 0 {
		for range n {
			rule = product(rule, gaussRules[sides])
		}
		return rule
	}
	// Stroud's (1957) rule of degree 3 for a cube needs only 2n nodes, all inside it.
	rule = rule[:0]
	x := make([]float64, n)
	for j := 1; j <= 2*n; j++ {
		x[n-1] = 0.5 + float64(1-2*(j%2))/math.Sqrt(12)
		for k := 0; k+1 < n; k += 2 {
			sin, cos := math.Sincos(float64((k+1)*j) * math.Pi / float64(n))
			x[k], x[k+1] = 0.5+cos/math.Sqrt(6), 0.5+sin/math.Sqrt(6)
		}
		rule = append(rule, innerNode(x, 0.5/float64(n)))
	}
	return rule
}

// scatterRule is a Kronecker sequence on the square roots of the primes. On the sides
// that touch the boundary log(-t) is logistic, and centred on the shapes near 1 and
// below at which a value of 0 is likely.
func scatterRule(edges, inner int) []node {
	// With few such sides there are nodes to spare for extreme shapes.
	const centre = 0.7
	scale := 0.8 + 2.4/float64(max(edges, 3))
	var roots []float64
	for p := int64(2); len(roots) < edges+inner; p++ {
		if big.NewInt(p).ProbablyPrime(0) {
			roots = append(roots, math.Sqrt(float64(p)))
		}
	}
	nodes, u := make([]node, scatterNodes), make([]float64, len(roots))
	for j := range nodes {
		for k, root := range roots {
			_, u[k] = math.Modf(float64(j+1) * root)
		}
		n := innerNode(u, 1.0/scatterNodes)
		for k := range edges {
			logU, logRest := n.t[k], math.Log1p(-u[k])
			s := centre + scale*(logU-logRest)
			// dt/du is e^s scale / (u (1-u)), and innerNode has divided by u already.
			n.t[k], n.logWeight = -math.Exp(s), n.logWeight+s+math.Log(scale)-logRest
		}
		nodes[j] = n
	}
	return nodes
}
