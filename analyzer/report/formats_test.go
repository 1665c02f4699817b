package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestStreamedJSONIsWhatTheLibraryWrites(t *testing.T) {
	tricky := Finding{Message: "<é> \xff\n\"findings\": [", Symbols: []string{"a"}, Providers: []Provider{{Needs: []Provider{{}}}}}
	for _, files := range [][]File{
		{},
		{{Path: `"findings": [`, Findings: []Finding{}}},
		{{Findings: []Finding{tricky, {}}, Fallbacks: []Place{{"a.py", 1}}}, {Findings: []Finding{}}, {Findings: []Finding{tricky}}},
	} {
		r := &Report{Version: Version, Build: &Build{Baseline: `"files": [`}, Files: files}
		var got, want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err, wantErr := r.WriteJSON(&got), encoder.Encode(r); err != nil || wantErr != nil || got.String() != want.String() {
			t.Errorf("got %v\n%swant %v\n%s", err, &got, wantErr, &want)
		}
	}
}

func TestSARIFForCodeReview(t *testing.T) {
	known := Finding{Kind: Unloadable, Severity: Warning, Baselined: true}
	findings := append(append(undefined(Error, "x"), unverified("no host")...), unverified("no sysroot")[0], known)
	r := &Report{Files: []File{{Label: "//a:a.so", Findings: findings}}}
	var text bytes.Buffer
	if err := r.WriteSARIF(&text, Hints{}, func(*File, *Finding) Source { return Source{Place: Place{"a/BUILD", 3}, Width: 10} }); err != nil {
		t.Fatal(err)
	}
	var log struct {
		Runs [1]struct {
			Tool struct {
				Driver struct {
					Rules []struct{ FullDescription, Help sarifText }
				}
			}
			Results []sarifResult
		}
	}
	if err := json.Unmarshal(text.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	for i, rule := range log.Runs[0].Tool.Driver.Rules {
		if rule.FullDescription.Text == "" || len(rule.Help.Text) <= len(rule.FullDescription.Text)+1 {
			t.Errorf("%s has no help", Kinds()[i])
		}
	}
	results, hashes := log.Runs[0].Results, map[string]bool{}
	for _, result := range results {
		hashes[result.Fingerprints.GitHub] = true
	}
	if len(results) != 3 || len(hashes) != 3 || results[0].Locations[0].Physical.Region != (sarifRegion{3, 1, 3, 11}) {
		t.Errorf("want three results on one line that stay apart, got %+v", results)
	}
	// Alerts are stored under this value.
	if got := results[0].Fingerprints.Own; got != "7cec0935ddcbb09d1cb299c9e214c15f" {
		t.Errorf("the fingerprint changed to %s", got)
	}
}

func TestAnnotationsStayOneCommand(t *testing.T) {
	findings := append(absent("lib%0A.so"), Finding{Baselined: true})
	var got strings.Builder
	err := (&Report{Files: []File{{Path: "a,b:\n.so", Findings: findings}}}).WriteAnnotations(&got, Hints{}, nil)
	const want = `::error file=a%2Cb%3A%0A.so,line=1,title=elfcheck missing-library::a,b:\n.so will not load: missing library lib%250A.so%0A  fix       ship it` + "\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v\n%swant\n%s", err, &got, want)
	}
}

// A heapWatcher samples the live heap while a report is written to it.
type heapWatcher struct {
	writes int
	most   uint64
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (w *heapWatcher) Write(text []byte) (int, error) {
	if w.writes++; w.writes&(w.writes-1) == 0 {
		w.most = max(w.most, liveHeap())
	}
	return len(text), nil
}

func TestWritersHoldNoCopyOfTheReport(t *testing.T) {
	r := &Report{Files: []File{{Path: "a"}}}
	for i := range 20000 {
		r.Files[0].Findings = append(r.Files[0].Findings, undefined(Error, fmt.Sprint("s", i))...)
	}
	for name, write := range map[string]func(io.Writer) error{
		"json":  r.WriteJSON,
		"sarif": func(w io.Writer) error { return r.WriteSARIF(w, Hints{}, nil) },
		"text":  func(w io.Writer) error { return NewText(w, false, Hints{}).Overview(r, nil) },
	} {
		before, watcher := liveHeap(), &heapWatcher{}
		if err := write(watcher); err != nil || watcher.most > before+512<<10 {
			t.Errorf("%s: %v; the heap grew from %d to %d bytes", name, err, before, watcher.most)
		}
	}
}
