package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// The escapes of GitHub's workflow commands, for the message and for a property.
var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteAnnotations writes a GitHub Actions command for each finding that the baseline does not cover.
// A pull request shows an annotation on any line, but a code scanning alert only on a line of its diff.
func (r *Report) WriteAnnotations(w io.Writer, hints Hints, locate Locator) error {
	out, describer := bufio.NewWriter(w), newDescriber(hints)
	r.eachNew(func(file *File, f *Finding) {
		source := locate.source(file, f)
		fmt.Fprintf(out, "::%s file=%s,line=%d,title=%s::%s\n", f.Severity, propertyEscapes.Replace(source.File), source.Line,
			propertyEscapes.Replace("elfcheck "+string(f.Kind)), messageEscapes.Replace(describer.describe(file, f)))
	})
	return out.Flush()
}
