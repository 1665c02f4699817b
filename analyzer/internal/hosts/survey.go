package hosts

import (
	"errors"
	"iter"
	"slices"
	"sync"

	"rules_elfcheck/analyzer/internal/inputs"
	"rules_elfcheck/internal/filetree"
)

// ErrPostponed says that a file's host may be another file of the scan, and that a later round will tell.
var ErrPostponed = errors.New("its host is not known yet")

// A Survey is what the files of a scan show of each other. It holds no mapped memory, so it outlives any Finder.
type Survey struct {
	Files []inputs.File

	variantGroups func() map[string][]*inputs.File

	mutex     sync.Mutex
	isLast    bool
	postponed []int
	linked    map[filetree.ID]bool
}

// NewSurvey starts with nothing known.
func NewSurvey(files []inputs.File) *Survey {
	return &Survey{
		Files: files, linked: map[filetree.ID]bool{},
		variantGroups: sync.OnceValue(func() map[string][]*inputs.File { return groupVariants(files) }),
	}
}

// Rounds yields the indexes of all files, and then of those that Place postponed.
func (v *Survey) Rounds() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		all := make([]int, len(v.Files))
		for i := range all {
			all[i] = i
		}
		if yield(all) {
			v.isLast = true
			slices.Sort(v.postponed)
			yield(v.postponed)
		}
	}
}

// Place loads a file of the survey into the process that it will be loaded into.
func (f *Finder) Place(index int) (*Subject, error) {
	v := f.Survey
	if err := f.checkVariant(&v.Files[index]); err != nil {
		return nil, err
	}
	s, err := f.Load(&v.Files[index])
	if err != nil || !s.IsExtension() && !s.IsHelper() {
		return s, err
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	switch {
	case s.IsExtension():
		for _, object := range s.Process.New() {
			v.linked[object.ID] = true
		}
	case v.isLast:
		s.IsLinkedByModule = v.linked[s.ELF.ID]
	default:
		v.postponed = append(v.postponed, index)
		return nil, ErrPostponed
	}
	return s, nil
}
