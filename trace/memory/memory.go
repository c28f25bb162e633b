// Package memory holds the questions that the screen asks of a stopped process, and their
// answers. None of it is an event, so none of it can reach a trace.
package memory

import (
	"slices"
	"strings"

	"ldtui/trace"
)

// Topic is one way to look at a process.
type Topic string

// The topics.
const (
	Stack     Topic = "stack"
	Threads   Topic = "threads"
	Registers Topic = "registers"
	Hex       Topic = "hex"
	Auxv      Topic = "auxv"
	RDebug    Topic = "r_debug"
	LinkMap   Topic = "link_map"
	Dynamic   Topic = "dynamic"
	GOT       Topic = "got"
	TLS       Topic = "tls"
)

// Topics lists them in the order in which they are shown.
var Topics = []Topic{Stack, Threads, Registers, Hex, Auxv, RDebug, LinkMap, Dynamic, GOT, TLS}

// Query asks for one page.
type Query struct {
	Topic  Topic
	TID    int
	Object trace.ObjectID // for Dynamic and GOT
	// Addr is where Hex begins, or one RDebug or LinkMap. Without it they give the thread's
	// stack, the first r_debug, and the whole chain.
	Addr uint64
	// Name stands in for Addr: a number, a register, a symbol, or SYMBOL@got in Object.
	Name string
}

// NeedsObject reports whether the query is about one object.
func (q Query) NeedsObject() bool {
	return q.Topic == Dynamic || q.Topic == GOT || strings.HasSuffix(q.Name, "@got")
}

// Page is the answer to a query. Its strings come from the process, and are not safe to print.
type Page struct {
	Rows       []Row
	Home       int    // the row that was asked for
	Incomplete string // a sentence that says why the rows end early, or why there are none
}

// Row is a word, a register, a field, a thread or a frame.
type Row struct {
	Name   string
	Symbol string         // mangled: whose slot it is, or what begins there
	Object trace.ObjectID // whose block it is
	Addr   uint64         // where it lies; zero for what is not in memory
	Bytes  []byte         // of a row of Hex
	Value  uint64
	Text   string // the string that Value leads to, or else what it means

	// These are set where Value is an address that the process has mapped.
	Target trace.Location // names it if it is in an object
	Region string         // or else this does, such as "[stack]"
	Follow Query          // shows what is there; Topic is empty if nothing can

	Frame  *trace.Frame
	Source Source // around the frame's line
}

// Source is some lines of a source file.
type Source struct {
	First int // the number of the first
	Lines []string
	Newer bool // the file has changed since its object was built
}

// ParseQuery reads a topic, or else what to show in hex.
func ParseQuery(typed string) Query {
	typed = strings.TrimSpace(typed)
	if slices.Contains(Topics, Topic(typed)) {
		return Query{Topic: Topic(typed)}
	}
	return Query{Topic: Hex, Name: typed}
}

// Reading is a query with its answer, for a lesson to show after the process has moved on.
type Reading struct {
	Query Query
	Page  Page
}
