package bazel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	withAspect = `{"optionsParsed":{"cmdLine":["--aspects=@e//rules:defs.bzl%elfcheck","--output_groups=+elfcheck_reports","--keep_going"]}}`
	succeeded  = `{"finished":{"exitCode":{"name":"SUCCESS"}}}`
	failed     = `{"finished":{"exitCode":{"code":1}}}`
)

func failedAction(mnemonic, label string) string {
	return fmt.Sprintf(`{"id":{"actionCompleted":{}},"action":{"type":%q,"label":%q}}`, mnemonic, label)
}

func TestReadEvents(t *testing.T) {
	for _, c := range []struct {
		name                string
		events              []string
		files, broken, link []string
		err                 string
	}{
		{name: "clean", events: []string{withAspect, succeeded}},
		{name: "failed tests", events: []string{withAspect, `{"finished":{"exitCode":{"code":3}}}`}},
		{name: "a finding", events: []string{withAspect, failedAction("ElfcheckValidate", "//a:b"), failed}},
		{
			name: "a report by URI, and the same one from a remote cache", files: []string{"a.so"},
			events: []string{
				withAspect, `{"workspaceInfo":{"localExecRoot":"ROOT"}}`,
				`{"namedSetOfFiles":{"files":[{"name":"a.so"},{"name":"a b.elfcheck.json","uri":"file://ROOT/a%20b.elfcheck.json"}]}}`,
				`{"namedSetOfFiles":{"files":[{"name":"a b.elfcheck.json","uri":"bytestream://cache/blobs/1"}]}}`, succeeded,
			},
		},
		{
			name: "failed actions", broken: []string{"//a:link", "//größe:compile"}, link: []string{"//a:link"},
			events: []string{withAspect, failedAction("CppLink", "@@//a:link"), failedAction("CppLink", "//a:link"), failedAction("CppCompile", "//grÃ¶Ã\u009fe:compile"), failed},
		},
		{
			name: "failed analysis, and an incompatible target", broken: []string{"//a:b", "//c/..."},
			events: []string{
				withAspect, `{"id":{"targetCompleted":{"label":"//a:b"}},"aborted":{"reason":"ANALYSIS_FAILURE"}}`,
				`{"id":{"targetCompleted":{"label":"//a:windows"}},"aborted":{"reason":"SKIPPED"}}`,
				`{"id":{"patternSkipped":{"pattern":["//c/..."]}},"aborted":{"reason":"LOADING_FAILURE"}}`, failed,
			},
		},
		{name: "a failure with no event", events: []string{withAspect, failed}, broken: []string{"a package or target that Bazel's log names"}},
		{
			name: "no --keep_going", broken: []string{"whatever the build did not reach without --keep_going"},
			events: []string{strings.Replace(withAspect, "--keep_going", "-k0", 1), failedAction("ElfcheckValidate", "//a:b"), failed},
		},
		{name: "cut short", events: []string{withAspect}, err: "did not finish"},
		{name: "no aspect", events: []string{succeeded}, err: "lacked the elfcheck aspect"},
		{name: "not JSON", events: []string{withAspect, "INFO: Build completed"}, err: "events.json:2: not an event"},
		{
			name: "a report that is gone", err: "gone.elfcheck.json",
			events: []string{withAspect, `{"namedSetOfFiles":{"files":[{"name":"gone.elfcheck.json"}]}}`, succeeded},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := t.TempDir()
			for name, content := range map[string]string{
				"events.json":       strings.ReplaceAll(strings.Join(c.events, "\r\n"), "ROOT", root),
				"a b.elfcheck.json": `{"version":1,"files":[{"path":"a.so"}]}`,
			} {
				if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			outcome, err := ReadEvents(filepath.Join(root, "events.json"))
			if err != nil || c.err != "" {
				if err == nil || c.err == "" || !strings.Contains(err.Error(), c.err) {
					t.Fatalf("got %v, want %q", err, c.err)
				}
				return
			}
			var files []string
			for _, r := range outcome.Reports {
				files = append(files, r.Files[0].Path)
			}
			if !slices.Equal(files, c.files) || !slices.Equal(outcome.Broken, c.broken) || !slices.Equal(outcome.failedLinks, c.link) {
				t.Errorf("got files %q, broken %q, failed links %q", files, outcome.Broken, outcome.failedLinks)
			}
		})
	}
}
