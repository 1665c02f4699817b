// Package symbols has the actions that Gazelle asks for: they list the symbols of a link or a
// library, and explain a link that has no output.
package symbols

import (
	"slices"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/linker"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/plan"
)

// Link writes the table of a link's inputs, and a report of what the link lacks.
func Link(set params.Set) error {
	env, err := environment.New(set)
	if err != nil {
		return err
	}
	link, command := plan.ReadLink(set), readCommand(set["command"])
	table := newTable(set)
	table.Options = command.options()
	table.TakesDepsWhole, table.IsDynamic = link.IsSharedLibrary, set.Has("dynamic")
	// The toolchains that hide their C library are built on Clang, and use lld without a flag.
	table.OrderMatters = table.OrderMatters && !env.Toolchain.LibcIsAssumed
	if command.callsMain() {
		table.Objects = []*linker.Object{{Name: "the start-up code", Owner: table.Label, Uses: []string{"main"}}}
	}
	parts := command.arrange(env.LinkInputs(set.Artifacts("part")))
	var libraries []analyzer.LinkInput
	line, lineErr := env.Toolchain.LinkLine(command, set.Text("table")+".trial")
	if lineErr == nil {
		isPart := func(name string) bool {
			return slices.ContainsFunc(parts, func(part analyzer.LinkInput) bool { return part.Path.Name == name })
		}
		libraries = findLibraries(slices.DeleteFunc(line.Libraries, isPart), line.Folders, "")
	}
	request, result := env.Request(), &report.Report{}
	request.Inputs = []analyzer.Input{{Path: params.OnDisk(set.Text("linked")), LinkInputs: parts}}
	analyzer.ReadLink(request, table, elffile.Header{}, libraries, func(reading *analyzer.LinkReading) {
		command.redirect(table)
		if lineErr != nil && !env.Toolchain.LibcIsAssumed {
			table.Incomplete = lineErr.Error()
		} else if !link.IsExempt() {
			result.Files = append(result.Files, reading.Check())
		}
	})
	planner := plan.Planner{Link: link, Runtimes: env.Config.Runtimes, Owners: map[string]string{}, OrderMatters: func() bool { return table.OrderMatters }}
	for _, part := range parts {
		planner.Owners[part.Path.String()] = part.Label
	}
	for i := range result.Files {
		planner.Label(&result.Files[i])
	}
	if err := writeTable(table, set.Text("table")); err != nil {
		return err
	}
	return env.WriteReport(result, set.Text("output"))
}
