package pane

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/memory"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Memory shows a stopped process itself. It is the one pane that is not made from events.
const Memory ID = "Memory"

type memoryPane struct {
	place  memoryPlace
	trail  []memoryPlace // to go back along
	visits int           // counts the changes of place
	tid    int           // the thread that the user chose, or zero for that of the last event
	chosen string        // by the view, when that last changed

	page    memory.Page
	shown   memoryRequest // what page answers
	reading bool
}

// memoryPlace is a page that was asked for. Its query's thread and object may be left to the scene.
type memoryPlace struct {
	memory.Query
	row int // to select on coming back, plus one
}

// memoryRequest is a query at one stop.
type memoryRequest struct {
	memory.Query
	stop int
}

func (p *memoryPane) topic() memory.Topic { return cmp.Or(p.place.Topic, memory.Stack) }

func (p *memoryPane) Keys(Scene) ui.KeyMap {
	return ui.KeyMap{ui.BindEach("o O", "section", "show the Memory pane's next section, or its previous", func(key string) {
		by := 1
		if key == "O" {
			by = len(memory.Topics) - 1
		}
		p.begin(memory.Query{Topic: memory.Topics[(slices.Index(memory.Topics, p.topic())+by)%len(memory.Topics)]})
	})}
}

func (p *memoryPane) begin(q memory.Query) {
	p.place, p.trail, p.visits = memoryPlace{Query: q}, nil, p.visits+1
}

// follow leaves a row for what it points to.
func (p *memoryPane) follow(row int, q memory.Query) {
	if q.Topic == "" {
		return
	}
	p.tid, q.TID = cmp.Or(q.TID, p.tid), 0
	p.place.row = row + 1
	p.place, p.trail, p.visits = memoryPlace{Query: q}, append(p.trail, p.place), p.visits+1
}

func (p *memoryPane) back() bool {
	last := len(p.trail) - 1
	if last < 0 {
		return false
	}
	p.place, p.trail, p.visits = p.trail[last], p.trail[:last], p.visits+1
	return true
}

// Examine asks what the Memory pane is to show, and suggests an address unless that is zero.
func Examine(memoryTab Pane, s Scene, addr uint64) {
	p := memoryTab.(*memoryPane)
	var topics []string
	for _, topic := range memory.Topics {
		topics = append(topics, string(topic))
	}
	suggestion := string(p.topic())
	if addr != 0 {
		suggestion = text.Hex(addr)
	}
	s.Host.Ask(ui.Question{
		Label: "examine: ", Default: suggestion,
		Help: "An address, a register, a symbol, SYMBOL@got, or a section: " + strings.Join(topics, ", ") + ".",
		Complete: func(typed string) []string {
			return slices.DeleteFunc(slices.Clone(topics), func(topic string) bool { return !strings.HasPrefix(topic, typed) })
		},
		Accept: func(answer string) error {
			q := memory.ParseQuery(answer)
			if row, ok := s.Host.Selected(); ok && s.Pane == Memory && q.Name != "" {
				p.follow(row, q)
			} else {
				p.begin(q)
			}
			s.Host.Show(Memory)
			return nil
		},
	})
}

// request completes the query from the scene.
func (p *memoryPane) request(s Scene) memoryRequest {
	q := p.place.Query
	q.Topic, q.TID = p.topic(), cmp.Or(p.tid, s.Timeline.Thread())
	if q.NeedsObject() {
		q.Object = cmp.Or(q.Object, s.Subject)
	}
	return memoryRequest{q, s.Timeline.Runs()}
}

// read brings the page up to date in the background, since a stack may wait for DWARF.
func (p *memoryPane) read(s Scene, r memoryRequest) {
	if p.reading || p.shown == r {
		return
	}
	read := func() func() {
		page, err := s.Timeline.Examine(r.Query)
		if err != nil {
			page = memory.Page{Incomplete: "The process cannot be read: " + err.Error()}
		}
		return func() { p.page, p.shown, p.reading = page, r, false }
	}
	if s.View.Examine != "" { // the host that chose it expects the rows at once
		read()()
		return
	}
	p.reading = true
	s.Host.Background(read)
}

// unavailable says why there is no memory to show, if there is none.
func unavailable(s Scene) []string {
	const what = "This pane reads a stopped process: its stacks, registers and memory, and the loader's own structures."
	process := s.Timeline.Newest().For(s.Process().PID).Process()
	switch {
	case s.Timeline.Recorded():
		return []string{"A trace holds no memory, so there is nothing to show in a replay.", what,
			"Run `ldtui -- PROGRAM` to use it. The stack of a dl* call or a crash is in that event's details."}
	case s.Timeline.Running():
		return []string{"The program is running; space pauses it.", what}
	case !s.Timeline.Alive() || process.Exit != nil:
		return []string{"The process has ended, and its memory with it; r restarts the run.", what}
	case process.Ended != trace.None:
		return []string{"ldtui has let this process go, and cannot read it any more.", what}
	}
	return nil
}

func (p *memoryPane) Content(s Scene) *Content {
	if r := s.View.Reading; r != nil {
		c := memoryView{s, r.Query, r.Page}.content()
		c.Edition, c.Note = r, ""
		return c
	}
	if why := unavailable(s); why != nil {
		return &Content{Empty: why}
	}
	if s.View.Examine != p.chosen {
		p.chosen = s.View.Examine
		p.begin(memory.ParseQuery(cmp.Or(p.chosen, string(memory.Stack))))
	}
	r := p.request(s)
	if r.stop != p.shown.stop && p.tid != 0 && p.shown.TID == p.tid {
		p.tid = 0 // the new stop has a thread of its own
		r = p.request(s)
	}
	p.read(s, r)
	if p.shown.Topic == "" {
		return &Content{Empty: []string{"Reading the process…"}}
	}
	// Until the new page is there, the last one stays, under its own heading.
	view, current := memoryView{s, p.shown.Query, p.page}, p.shown == r
	c := view.content()
	c.Moment, c.Edition = p.visits, [...]any{s.Names, p.shown}
	if p.place.row > 0 && current {
		c.Home = min(p.place.row, c.Len) - 1
	}
	c.Back = p.back
	if !current {
		c.Note = ui.Warn.Of("reading…")
	} else if len(p.page.Rows) > 0 {
		c.Open = func(i int) { p.follow(i, view.row(i).Follow) }
	}
	return c
}
