package python

import (
	"strings"
	"sync"

	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/parallel"
)

// maxSourceBytes is the size above which a source is taken for generated data.
const maxSourceBytes = 16 << 20

// A source below this size is copied, which is much cheaper than mapping it.
const smallSourceBytes = 256 << 10

var spareBuffers = sync.Pool{New: func() any { return new([smallSourceBytes]byte) }}

// Sources returns the Python files at or below location, without tests and other sites.
func Sources(location filetree.Path) []filetree.Path {
	var sources []filetree.Path
	filetree.Walker{
		Enter: func(name string) bool {
			return name != "test" && name != "tests" && name != "__pycache__" && !strings.Contains(name, ".") && !isSiteName(name)
		},
		Visit: func(file filetree.Path, _ bool) {
			if strings.HasSuffix(file.Name, ".py") && file.Base() != "conftest.py" {
				sources = append(sources, file)
			}
		},
	}.Walk(location)
	return sources
}

// scan calls read on each source in parallel, and returns the results in order.
// A source that cannot be read has nothing to tell.
func scan[T any](sources []filetree.Path, read func(source filetree.Path, content []byte) T) []T {
	results := make([]T, len(sources))
	parallel.For(len(sources), func(i int) {
		buffer := spareBuffers.Get().(*[smallSourceBytes]byte)
		defer spareBuffers.Put(buffer)
		if content, err := sources[i].Tree.Head(sources[i].Name, buffer[:]); err == nil && len(content) < len(buffer) {
			results[i] = read(sources[i], content)
			return
		}
		_ = filetree.Guard(func() error {
			return sources[i].Use(func(content []byte) {
				if len(content) <= maxSourceBytes {
					results[i] = read(sources[i], content)
				}
			})
		})
	})
	return results
}

// packageOf returns the package against which a source's relative imports resolve.
func packageOf(source filetree.Path, module string) string {
	if source.Base() == "__init__.py" {
		return module
	}
	return parentOf(module)
}

// readText returns the content of a small file, or nothing if it cannot be read.
func readText(file filetree.Path) string {
	if info, err := file.Tree.Stat(file.Name); err != nil || !info.Type.IsRegular() {
		return ""
	}
	return scan([]filetree.Path{file}, func(_ filetree.Path, content []byte) string {
		return strings.TrimPrefix(string(content), "\ufeff")
	})[0]
}

// lines splits a text at any system's line ends, and leaves out empty lines.
func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}
