package inputs

import (
	"errors"
	"path"
	"slices"
	"strings"

	"rules_elfcheck/analyzer/internal/python"
	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/filetree"
)

// ErrNotOpened says that a scan has met an archive too deep in its folder to stand for its members.
var ErrNotOpened = errors.New("it is an archive below the top of the scanned folder, and was not opened")

// mayShipCode tells by its name an archive of the sorts that native code is shipped in. Most jars and zip files have none.
func mayShipCode(name string) bool {
	if path.Ext(name) == ".whl" {
		return python.ParseWheelTag(name) != nil
	}
	return archive.HasName(name) && (strings.Contains(name, ".tar") || slices.Contains([]string{".tgz", ".deb"}, path.Ext(name)))
}

// isWorthNaming is false for the archives that installed software keeps as data.
func isWorthNaming(archive *File, below string) bool {
	folders := strings.Split(path.Dir(below), "/")
	return folders[0] != "." && archive.Origin == Found && archive.Container == nil && !archive.InWheel && !archive.Root.IsWhole && !archive.IsForPython() &&
		!slices.ContainsFunc(folders, func(folder string) bool {
			return slices.Contains([]string{"share", "node_modules", "testdata", "test_data", "test-data", "fixtures"}, folder)
		})
}

// dropOpened leaves out the archives that one input has passed over, and another has opened.
func (l *List) dropOpened() {
	isOpened := map[filetree.ID]bool{}
	for _, name := range l.packed {
		if info, err := name.Tree.Stat(name.Name); err == nil {
			isOpened[info.ID] = true
		}
	}
	l.Files = slices.DeleteFunc(l.Files, func(file File) bool {
		if !errors.Is(file.Err, ErrNotOpened) {
			return false
		}
		info, _ := file.Path.Tree.Stat(file.Path.Name)
		return isOpened[info.ID]
	})
}
