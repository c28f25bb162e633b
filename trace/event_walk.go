package trace

// Walk is the look-up behind the [Bind] just before it, step by step. It is always
// inferred: ldtui repeats it from the files, when a user asks.
type Walk struct {
	Symbol   string
	Version  string
	Inferred bool
	Hash     uint32 // the GNU hash of Symbol
	Rule     WalkRule
	Visits   []Visit

	Provider ObjectID // zero if nothing defines it
	Offset   uint64   // the value of the provider's symbol
	Address  uint64   // zero for a thread-local variable
	Ifunc    bool     // Address is a resolver, which chooses the function
	TLS      bool
}

func (d *Walk) fields(v visitor) {
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	boolean(v, "inferred", &d.Inferred)
	number(v, "hash", asUnsigned, &d.Hash)
	v.text("rule", (*string)(&d.Rule))
	list(v, "visits", &d.Visits, (*Visit).fields)
	number(v, "provider", asObject, &d.Provider)
	number(v, "offset", asUnsigned, &d.Offset)
	number(v, "address", asAddress, &d.Address)
	boolean(v, "ifunc", &d.Ifunc)
	boolean(v, "tls", &d.TLS)
}

// WalkRule is what made a look-up more than a search for the first definition.
type WalkRule string

// The rules.
const (
	WalkProtected   WalkRule = "protected"    // the object's own definition cannot be replaced
	WalkSymbolic    WalkRule = "symbolic"     // the object looks in itself first
	WalkCopy        WalkRule = "copy"         // the program's own definition is only the place for the copy
	WalkDynamicWeak WalkRule = "dynamic-weak" // it went on past a weak definition
	WalkUnique      WalkRule = "unique"       // the definition found gave way to the process's one copy
)

// Visit is the search of one object's hash table.
type Visit struct {
	Object ObjectID
	SysV   bool   // DT_HASH, which has no Bloom filter
	Hash   uint32 // by the table's function

	BloomWord            uint32
	BloomBit1, BloomBit2 uint8
	Rejected             bool // one of those bits is clear

	Bucket, Buckets uint32      // there are none in a file without a table
	Chain           []Candidate // as far as the loader read it
	Omitted         int         // symbols of other names, left out of a long chain
	Defines         bool
}

func (d *Visit) fields(v visitor) {
	number(v, "object", asObject, &d.Object)
	boolean(v, "sysv", &d.SysV)
	number(v, "hash", asUnsigned, &d.Hash)
	number(v, "bloom_word", asUnsigned, &d.BloomWord)
	number(v, "bloom_bit1", asUnsigned, &d.BloomBit1)
	number(v, "bloom_bit2", asUnsigned, &d.BloomBit2)
	boolean(v, "rejected", &d.Rejected)
	number(v, "bucket", asUnsigned, &d.Bucket)
	number(v, "buckets", asUnsigned, &d.Buckets)
	list(v, "chain", &d.Chain, (*Candidate).fields)
	number(v, "omitted", asSigned, &d.Omitted)
	boolean(v, "defines", &d.Defines)
}

// Candidate is a symbol in a hash chain.
type Candidate struct {
	Index   uint32
	Symbol  string
	Version string
	Hidden  bool // not the default version of its name
	Verdict Verdict
}

func (d *Candidate) fields(v visitor) {
	number(v, "index", asUnsigned, &d.Index)
	v.text("symbol", &d.Symbol)
	v.text("version", &d.Version)
	boolean(v, "hidden", &d.Hidden)
	v.text("verdict", (*string)(&d.Verdict))
}

// Verdict is what the loader makes of a candidate.
type Verdict string

// The verdicts, in the order of the loader's tests.
const (
	OtherHash        Verdict = "other-hash"
	OtherSymbol      Verdict = "other-name"
	NoDefinition     Verdict = "no-definition"
	UnwantedVersion  Verdict = "other-version"
	HiddenVersion    Verdict = "hidden-version"
	DefaultVersion   Verdict = "default-version" // taken if the chain has no better
	MatchedCandidate Verdict = "match"
)
