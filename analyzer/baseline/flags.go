package baseline

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"

	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/atomicfile"
)

// Flags is how a command uses and maintains a baseline.
type Flags struct {
	Path          string
	Update, Prune bool
}

// Register declares the flags.
func (f *Flags) Register(set *flag.FlagSet) {
	set.StringVar(&f.Path, "baseline", "", "")
	set.BoolVar(&f.Update, "update-baseline", false, "")
	set.BoolVar(&f.Prune, "prune-baseline", false, "")
}

// Open returns nil where no baseline is asked for.
func (f *Flags) Open() (*Baseline, error) {
	if f.Path == "" {
		if f.Update || f.Prune {
			return nil, errors.New("--update-baseline and --prune-baseline need --baseline FILE")
		}
		return nil, nil
	}
	b, err := ReadFile(f.Path)
	if f.Update && errors.Is(err, fs.ErrNotExist) {
		return New(), nil
	}
	return b, err
}

// Run changes the file as asked, applies it to the report, and tells log what is stale.
func (f *Flags) Run(b *Baseline, r *report.Report, log io.Writer) error {
	if f.Update {
		b.Record(r)
	}
	if f.Prune {
		b.Prune(r)
	}
	if f.Update || f.Prune {
		if err := atomicfile.Write(f.Path, []byte(b.String())); err != nil {
			return err
		}
	}
	b.Apply(r)
	for _, entry := range b.Stale(r) {
		fmt.Fprintf(log, "stale baseline entry (--prune-baseline removes it): %s\n", entry)
	}
	return nil
}
