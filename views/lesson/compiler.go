package lesson

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// compiler is a command that scripts use, and where to find what stands for it.
type compiler struct {
	command, language, variable string
	others                      []string
}

var compilers = []compiler{{"cc", "C", "CC", []string{"gcc", "clang"}}, {"c++", "C++", "CXX", []string{"g++", "clang++"}}}

// compilerOf gives the compiler that a command begins with, and its arguments.
func compilerOf(command string) (c compiler, arguments string, ok bool) {
	for _, c := range compilers {
		if arguments, ok := strings.CutPrefix(command, c.command+" "); ok {
			return c, arguments, true
		}
	}
	return compiler{}, "", false
}

func (c compiler) find() (string, error) {
	if chosen := os.Getenv(c.variable); chosen != "" {
		return chosen, nil
	}
	for _, name := range append([]string{c.command}, c.others...) {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("there is no %s compiler", c.language)
}

// withLocalCompilers gives commands as this machine spells them.
func withLocalCompilers(commands []phrase) ([]string, error) {
	local := make([]string, len(commands))
	for i, command := range commands {
		local[i] = command.text
		if c, arguments, ok := compilerOf(command.text); ok {
			program, err := c.find()
			if err != nil {
				return nil, err
			}
			local[i] = program + " " + arguments
		}
	}
	return local, nil
}
