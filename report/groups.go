package report

import (
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/report/figure"
)

const (
	// pickable is the most groups that have a view of their own on the page.
	pickable = 150
	// Up to fullyShown groups have every figure of the distribution. More have only the first, to keep the page small.
	fullyShown = 12
)

// A groupView is what the page shows when a group is picked.
type groupView struct {
	Number        int
	Name, Summary string
	Pictures      []*picture
	Modes         document.Section
}

func (p *page) addGroups(f *figure.Fit, found *findings.Findings) error {
	groups, unpickable := p.Fit.LargestGroups(pickable)
	if len(groups) == 0 {
		return nil
	}
	groups, p.Unpickable = p.Fit.ByName(groups), unpickable
	modes, err := f.Modes(groups)
	if err != nil {
		return err
	}
	for _, group := range groups {
		view := groupView{Number: group + 1, Name: p.Fit.Model.Obs.Groups[group], Summary: found.Group(group)}
		if own, sought := modes[group]; sought {
			view.Modes = found.Modes(group, own)
		}
		p.Groups = append(p.Groups, view)
	}
	replaced := p.Views
	if len(groups) > fullyShown {
		replaced = replaced[:1]
	}
	for _, pooled := range replaced {
		pooled.Replaced = true
		figures, err := f.ByGroup(pooled.kind, groups)
		if err != nil {
			return err
		}
		for j, one := range figures {
			one.Title += " in " + p.Fit.Quoted(groups[j])
			own, err := p.pictureOf(one)
			if err != nil {
				return err
			}
			p.Groups[j].Pictures = append(p.Groups[j].Pictures, own)
		}
	}
	return nil
}
