package trace

import (
	"bytes"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestABatchIsWrittenAsItsBindings(t *testing.T) {
	symbols := rapid.StringMatching(`[a-d]{0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		w, want := NewWriter(&file, Header{}), new(Trace)
		for step := range 12 {
			e := Event{Time: time.Duration(step * 2 * MaxBatch), PID: 1, TID: 1}
			switch rapid.IntRange(0, 5).Draw(t, "turn") {
			case 0:
				e.Data = &Fork{Child: 2 + step}
				equal(t, "error", w.Write(want.Append(e)), nil)
			case 1: // the table of names starts again, perhaps within the batch
				w.enc.names.bytes = maxNameBytes - 200
			}
			batch, lazy := &Batch{}, rapid.Bool().Draw(t, "lazy")
			for i, symbol := range rapid.SliceOfN(symbols, 0, MaxBatch).Draw(t, "symbols") {
				bind := Bind{Symbol: symbol, Version: symbol[len(symbol)/2:], Slot: uint64(8 * i)}
				if lazy {
					bind.Flags, batch.Calls = BindLazy, append(batch.Calls, CallTime{e.Time + time.Duration(i), 1 + i%2})
				}
				batch.Binds = append(batch.Binds, bind)
			}
			e.Data = batch
			for bind := range batch.Events(e) {
				want.Append(bind)
			}
			equal(t, "error", w.Write(e), nil)
			clear(batch.Binds) // it was only lent
		}
		equal(t, "error", w.Close(), nil)
		equal(t, "events", read(t, file.Bytes()).Events(), want.Events())
	})
}
