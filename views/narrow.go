package views

// Narrow points at part of the pane that [Debugger.Show] chose. It keeps the rows
// that hold all the words of only, and selects the first that holds those of row.
// Either may be empty. It reports whether there are such rows.
func (d *Debugger) Narrow(only, row string) bool {
	list, rows := d.list(mainPanel), d.content(mainPanel).Rows
	rows.Home = 0
	filter := func(words string) (selected int, found bool) {
		list.Filter(words)
		for more := true; more; {
			more = list.Sift(rows)
		}
		return list.Selected(rows)
	}
	selected, found := filter(only + " " + row)
	if filter(only); found && row != "" {
		list.Select(rows, selected)
	}
	return found
}

// SetMangled chooses whether names are shown as the files spell them.
func (d *Debugger) SetMangled(mangled bool) { d.mangled = mangled }

// Reclaim stops whatever the user set going, so that a host can move the timeline.
func (d *Debugger) Reclaim() {
	d.pause()
	d.tl.Finish()
	d.tl.Choose(0)
	d.move = nil
}
