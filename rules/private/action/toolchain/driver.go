package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/internal/flags"
)

// A LinkLine is what a compiler driver would pass to the linker.
type LinkLine struct {
	Interpreter, Sysroot string
	Folders              []string
	// Libraries are -l flags and paths.
	Libraries []string
}

// askDriver runs the driver with more arguments in front, so that the toolchain's own flags win.
func askDriver(command []string, arguments ...string) (string, error) {
	if len(command) == 0 {
		return "", errors.New("no C++ toolchain is registered for this platform")
	}
	driver := command[0]
	if !path.IsAbs(driver) {
		driver = "./" + driver
	}
	output, err := exec.Command(driver, append(arguments, command[1:]...)...).CombinedOutput()
	if err != nil {
		return string(output), fmt.Errorf("%s %s: %w", path.Base(driver), arguments[0], err)
	}
	return string(output), nil
}

// dynamically drops -static: a static program has no loader, but the same toolchain's shared objects need one.
func dynamically(command []string) []string {
	return slices.DeleteFunc(slices.Clone(command), func(flag string) bool {
		return flag == "-static" || flag == "-static-pie" || flag == "-Werror"
	})
}

// askLinkLine has the driver print, with -###, the commands that it would run. The link is the last.
func askLinkLine(command []string) (*LinkLine, error) {
	output, err := askDriver(dynamically(command), "-###", os.DevNull)
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if words := flags.SplitWords(line); strings.HasPrefix(line, " ") && slices.Contains(words, os.DevNull) {
			return parseLinkLine(words[1:]), nil
		}
	}
	return nil, fmt.Errorf("%s -### shows no link", path.Base(command[0]))
}

func parseLinkLine(words []string) *LinkLine {
	line := &LinkLine{}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if slices.Contains([]string{"-L", "-l", "-o", "-plugin", "-dynamic-linker", "--dynamic-linker", "--sysroot"}, word) && i+1 < len(words) {
			if i++; len(word) > 2 {
				word += "="
			}
			word += words[i]
		}
		switch option, value, _ := strings.Cut(strings.TrimLeft(word, "-"), "="); {
		case strings.HasPrefix(word, "-L"):
			line.Folders = append(line.Folders, word[2:])
		case strings.HasPrefix(word, "-l"), !strings.HasPrefix(word, "-") && (path.Ext(word) == ".a" || strings.Contains(path.Base(word), ".so")):
			line.Libraries = append(line.Libraries, word)
		case option == "dynamic-linker":
			line.Interpreter = value
		case option == "sysroot":
			line.Sysroot = strings.TrimRight(value, "/")
		}
	}
	for i, folder := range line.Folders {
		if inside, ok := strings.CutPrefix(folder, "="); ok {
			line.Folders[i] = line.Sysroot + inside
		}
	}
	return line
}
