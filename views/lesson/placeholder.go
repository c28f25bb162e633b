package lesson

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"ldtui/trace/words"
	"ldtui/views/text"
)

// quoteMark begins a placeholder that stands for a command's output.
const quoteMark = "$ "

// placeholder leaves other braces alone, such as those of C.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(\$|` + runName + `) [^{}]+\}`) })

// placeholders lists what stands between the braces of each placeholder in a text.
func placeholders(text string) []string {
	names := placeholder().FindAllString(text, -1)
	for i, name := range names {
		names[i] = name[1 : len(name)-1]
	}
	return names
}

func (l *Lesson) checkPlaceholders(text string) error {
	for _, name := range placeholders(text) {
		if run, _ := firstWord(name); !strings.HasPrefix(name, quoteMark) && l.run(run).name == "" {
			return fmt.Errorf("{%s} starts with no run's name; for plain braces, put a space after the first", name)
		}
	}
	return nil
}

// filler replaces placeholders with what the runs and the commands say, and keeps what goes wrong.
type filler struct {
	runs    map[string]*runDebugger
	printed map[string]string
	errs    []error
}

func (f *filler) fail(line int, err error) {
	if err != nil {
		f.errs = append(f.errs, at(line, err))
	}
}

// fill gives text that is safe to show.
func (f *filler) fill(said phrase) string {
	return text.Safe(placeholder().ReplaceAllStringFunc(said.text, func(braced string) string {
		value, err := f.lookUp(braced[1 : len(braced)-1])
		if err == nil && value == "" {
			err = unexpected("nothing is known of %s", braced)
		}
		f.fail(said.line, err)
		return value
	}))
}

func (f *filler) lookUp(name string) (string, error) {
	if command, ok := strings.CutPrefix(name, quoteMark); ok {
		output := collapseSpaces(f.printed[command])
		if n, err := strconv.Atoi(output); err == nil {
			return words.Number(n), nil
		}
		return output, nil
	}
	args := strings.Fields(name)
	if len(args) < 2 || f.runs[args[0]] == nil {
		return "", fmt.Errorf("{%s} must name a run that has begun, and a fact", name)
	}
	return fact(f.runs[args[0]].Timeline(), strings.ToLower(args[1]), args[2:])
}
