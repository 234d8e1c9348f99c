// Package document holds findings as people read them: sections of sentences, tables and
// curves. It decides nothing. Package stickbreak makes the sections, [Text] lays
// them out for a terminal, and package report for a browser.
//
// Names of files, columns and groups are as the user gave them, so whatever shows a
// section must escape its text.
package document

import "strings"

// A Topic says what a section is about.
type Topic string

// The topics, in the order of a fit's findings. A fit has those that apply to it.
const (
	Warning     Topic = "warning"     // that the fit has not converged
	Data        Topic = "data"        // what was read, skipped and inferred
	Covariates  Topic = "covariates"  // how the data change with them
	Differences Topic = "differences" // how the groups differ
	Model       Topic = "model"       // the mixture and its concentrations
	Density     Topic = "density"     // a curve for each column
	Modes       Topic = "modes"       // the peaks of the density
	Clusters    Topic = "clusters"    // the partition, and the number of components
	Labels      Topic = "labels"      // agreement with known classes
	Groups      Topic = "groups"      // each cluster's weight in each group
	Score       Topic = "score"       // how well the fit predicts
	Convergence Topic = "convergence" // how far the findings can be trusted
	Diagnostics Topic = "diagnostics" // the figures behind that verdict
	Moves       Topic = "moves"       // how each of the sampler's moves fared
	Methods     Topic = "methods"     // a paragraph for a paper
	Comparison  Topic = "comparison"  // which of several fits predicts best
)

// A Section is what is found on one topic. Any of its parts may be empty.
type Section struct {
	Topic Topic
	// Title is empty where the section runs on from the one before.
	Title string
	// Claim is the finding in one sentence, and Details say more.
	Claim   string
	Details []string
	Curves  []Curve
	// Table holds rows of cells. The first row is the header, and a row's first cell names it.
	Table [][]Cell
	// Names is how many of the table's columns, from the first, hold words and not numbers.
	Names int
	// Notes explain the table, or give the evidence.
	Notes []string
	// Commands are lines to type, quoted for a shell.
	Commands []string
}

// A Cell is one entry of a table.
type Cell struct {
	// Detail qualifies Text, as an interval or a unit does.
	Text, Detail string
	// Faint marks a figure of little account, which is shown in brackets.
	Faint bool
	// Cluster and Group are the numbers, from 1, of what the cell names, or 0.
	Cluster, Group int
	// Exact is set where the cell shows numbers.
	Exact *Exact
}

// Qualifier returns the Detail as it follows the Text on one line: in brackets, unless it starts with ±.
func (c Cell) Qualifier() string {
	if c.Detail == "" || strings.HasPrefix(c.Detail, "±") {
		return c.Detail
	}
	return "(" + c.Detail + ")"
}

// Exact is what a cell of numbers says, in a form for further calculation.
type Exact struct {
	Values []Value
	// Remark is whatever the cell adds to them, in words or by being faint.
	Remark string
}

// A Value is a number before it was rounded. A percentage is a share of 1.
type Value struct {
	// Name is empty for a cell's main number. Those that qualify it have names such as "lower", "upper" and "sd".
	Name   string
	Number float64
}

// Cells returns a row of plain cells.
func Cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// A Curve is the density of one column, as its mean over equal steps from Lo to Hi.
type Curve struct {
	Column, Unit string
	Lo, Hi       float64
	Heights      []float64
}
