package baseline

import (
	"bufio"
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
	// Respell, if set, is given to Baseline.Respell.
	Respell func(name string) string
}

// Register declares the flags.
func (f *Flags) Register(set *flag.FlagSet) {
	set.StringVar(&f.Path, "baseline", "", "")
	set.BoolVar(&f.Update, "update-baseline", false, "")
	set.BoolVar(&f.Prune, "prune-baseline", false, "")
}

// Run changes the file as asked, applies it to the report, and tells log what is stale.
// It does nothing where no baseline is asked for. names may be nil.
func (f *Flags) Run(r *report.Report, names Namer, log io.Writer) error {
	if f.Path == "" {
		if f.Update || f.Prune {
			return errors.New("--update-baseline and --prune-baseline need --baseline FILE")
		}
		return nil
	}
	b, err := f.open(r, names)
	if err != nil {
		return err
	}
	b.Apply(r)
	buffered := bufio.NewWriter(log)
	for _, entry := range b.Stale(r) {
		fmt.Fprintf(buffered, "stale baseline entry (--prune-baseline removes it): %s\n", entry)
	}
	return buffered.Flush()
}

func (f *Flags) open(r *report.Report, names Namer) (*Baseline, error) {
	isChanged := f.Update || f.Prune
	if isChanged {
		// Held from the read to the write, so that two updates at once keep each other's entries.
		unlock, err := atomicfile.Lock(f.Path, f.Update)
		if err != nil {
			return nil, f.explain(err)
		}
		defer unlock()
	}
	b, err := ReadFile(f.Path)
	if err != nil {
		return nil, f.explain(err)
	}
	if f.Respell != nil {
		b.Respell(f.Respell)
	}
	if b.Names = names; !isChanged {
		return b, nil
	}
	// Pruning comes first, while a newly missing library can still be told from a known one.
	if f.Prune {
		b.Prune(r)
	}
	if f.Update {
		b.Record(r)
	}
	return b, atomicfile.Replace(f.Path, b.Write)
}

func (f *Flags) explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) && !f.Update {
		return fmt.Errorf("%w; --update-baseline creates it", err)
	}
	return err
}
